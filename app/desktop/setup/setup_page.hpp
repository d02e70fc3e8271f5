#pragma once

#include "app/desktop/lab_link.hpp"

class QWidget;

namespace warproom::desktop {

/// The three steps of setting a lab up, each with how far it has come. For admins.
QWidget* make_setup_page(LabLink& link);

/// The same steps in brief, for Home. It shows until they are done, or it is dismissed.
QWidget* make_setup_invitation(LabLink& link);

/// What to paste on a machine so that it joins.
QString join_line(MachineKind kind, const std::string& code);

} // namespace warproom::desktop
