#include "core/protocol/coursework/json_fields.hpp"
#include "core/protocol/json_codec.hpp"

namespace warproom {

WARPROOM_JSON(Files)
WARPROOM_JSON(std::vector<Terms>)
WARPROOM_JSON(std::vector<TestSummary>)
WARPROOM_COURSEWORK_RECORDS(WARPROOM_JSON)
WARPROOM_COURSEWORK_API_RECORDS(WARPROOM_API_JSON)
WARPROOM_COURSEWORK_REQUESTS(WARPROOM_HTTP)
WARPROOM_COURSEWORK_REQUESTS(WARPROOM_API_JSON)

} // namespace warproom
