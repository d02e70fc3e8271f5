#pragma once

#include "app/desktop/lab_link.hpp"

class QWidget;

namespace warproom::desktop {

/// `warproom doctor`, as a page.
QWidget* make_doctor_page(LabLink& link);
/// The same in a dialog, which starts at once: for when there is no hub, and so no page.
void open_doctor(const Home& home, QWidget* parent);

} // namespace warproom::desktop
