#pragma once

#include "core/home/settings.hpp"

namespace warproom::overhead {

/// A PC's part in a measurement: builds the program, times it directly on the server and forwarded from here,
/// and tells the hub each pair, or why it failed. `errand` holds the errand's token.
void carry_out_errand(const SignIn& errand);

} // namespace warproom::overhead
