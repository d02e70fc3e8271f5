#pragma once

#include "app/desktop/pages/page.hpp"

namespace warproom::desktop {

/// The pools that borrow from a Slurm cluster, and their jobs.
Page* make_slurm_page(LabLink& link);

} // namespace warproom::desktop
