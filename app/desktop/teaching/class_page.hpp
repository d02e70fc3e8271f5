#pragma once

#include "app/desktop/lab_link.hpp"

#include <QWidget>

namespace warproom::desktop {

/// The releases of an instructor's courses, and in place of that list the one that is open.
class ClassPage : public QWidget {
public:
    explicit ClassPage(LabLink& link);
};

} // namespace warproom::desktop
