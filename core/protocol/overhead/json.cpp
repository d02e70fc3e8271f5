#include "core/protocol/json_codec.hpp"
#include "core/protocol/overhead/json_fields.hpp"

namespace warproom {

WARPROOM_OVERHEAD_RECORDS(WARPROOM_JSON)
WARPROOM_OVERHEAD_REPLIES(WARPROOM_API_JSON)
WARPROOM_OVERHEAD_REQUESTS(WARPROOM_API_JSON)
WARPROOM_OVERHEAD_REQUESTS(WARPROOM_HTTP)

} // namespace warproom
