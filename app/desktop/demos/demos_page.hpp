#pragma once

#include "app/desktop/pages/page.hpp"

namespace warproom::desktop {

/// Workloads to try on the lab, one to a tab. To add one, list it in demos_page.cpp.
class DemosPage : public Page {
    Q_OBJECT

public:
    explicit DemosPage(LabLink& link);

    /// False where no demo's program is installed, as in a build without CUDA.
    static bool has_tabs();
};

} // namespace warproom::desktop
