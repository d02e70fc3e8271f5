#include "server/hub/hub_part.hpp"

namespace warproom {

std::unique_ptr<HubPart> make_coursework(const HubCore&) {
    return nullptr;
}

} // namespace warproom
