#include "core/protocol/enum_words.hpp"
#include "core/protocol/json_codec.hpp"
#include "core/protocol/placement/json_fields.hpp"

namespace warproom {

BOOST_DESCRIBE_ENUM(Basis, history, inference, calibration, guess)
BOOST_DESCRIBE_ENUM(Reason, assigned, named, only, earliest, others_busy, waited, kept_worker, trial)
WARPROOM_NAME(Basis)
WARPROOM_NAME(Reason)

WARPROOM_PLACEMENT_RECORDS(WARPROOM_JSON)
WARPROOM_PLACEMENT_REPLIES(WARPROOM_API_JSON)
WARPROOM_PLACEMENT_REQUESTS(WARPROOM_API_JSON)
WARPROOM_PLACEMENT_REQUESTS(WARPROOM_HTTP)

} // namespace warproom
