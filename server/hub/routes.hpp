#pragma once

#include "server/hub/https_server.hpp"
#include "server/hub/hub.hpp"

namespace warproom {

/// Finds the route, checks the caller's role, and turns any failure into an error reply.
Answer dispatch(Hub& hub, const Call& call, const AnswerLater& later);

} // namespace warproom
