#include "server/hub/hub_part.hpp"

namespace warproom {

std::unique_ptr<HubPart> make_upkeep(const HubCore& /*core*/) {
    return nullptr;
}

} // namespace warproom
