#include "core/protocol/json_codec.hpp"
#include "core/protocol/upkeep/json_fields.hpp"

namespace warproom {

WARPROOM_UPKEEP_RECORDS(WARPROOM_JSON)
WARPROOM_UPKEEP_REPLIES(WARPROOM_API_JSON)
WARPROOM_UPKEEP_REQUESTS(WARPROOM_API_JSON)
WARPROOM_UPKEEP_REQUESTS(WARPROOM_HTTP)

} // namespace warproom
