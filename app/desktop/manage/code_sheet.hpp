#pragma once

#include "app/desktop/wording.hpp"

class QPagedPaintDevice;
class QWidget;

namespace warproom::desktop {

/// First codes as slips to cut apart and hand out.
class CodeSheet {
    Q_DECLARE_TR_FUNCTIONS(CodeSheet)

public:
    static constexpr int slips_on_a_page = 12;

    /// Opens a dialog that lists the codes and who was left out, and prints them or saves them as a PDF.
    static void show(const api::FirstCodes& sheet, QWidget* parent);
    /// False if the device cannot be written.
    static bool print(const api::FirstCodes& sheet, QPagedPaintDevice& paper);
};

} // namespace warproom::desktop
