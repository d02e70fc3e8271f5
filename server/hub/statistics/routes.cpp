#include "server/hub/hub_part.hpp"

namespace warproom {

std::unique_ptr<HubPart> make_statistics(const HubCore&) {
    return nullptr;
}

} // namespace warproom
