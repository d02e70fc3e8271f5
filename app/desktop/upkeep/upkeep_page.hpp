#pragma once

#include "app/desktop/pages/page.hpp"

namespace warproom::desktop {

/// Backups, the certificate, the directory and terms. For admins.
Page* make_upkeep_page(LabLink& link);

} // namespace warproom::desktop
