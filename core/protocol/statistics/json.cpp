#include "core/protocol/json_codec.hpp"
#include "core/protocol/statistics/json_fields.hpp"

namespace warproom {

WARPROOM_STATISTICS_RECORDS(WARPROOM_JSON)
WARPROOM_STATISTICS_API_RECORDS(WARPROOM_API_JSON)
WARPROOM_STATISTICS_REQUESTS(WARPROOM_API_JSON)
WARPROOM_STATISTICS_REQUESTS(WARPROOM_HTTP)

} // namespace warproom
