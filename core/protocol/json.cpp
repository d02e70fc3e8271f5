#include "core/protocol/json_codec.hpp"
#include "core/protocol/json_fields.hpp"

namespace warproom {

WARPROOM_JSON(std::string)
WARPROOM_RECORDS(WARPROOM_JSON)
WARPROOM_API_RECORDS(WARPROOM_API_JSON)
WARPROOM_API_REQUESTS(WARPROOM_API_JSON)
WARPROOM_API_REQUESTS(WARPROOM_HTTP)

} // namespace warproom
