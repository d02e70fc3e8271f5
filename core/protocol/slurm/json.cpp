#include "core/protocol/enum_words.hpp"
#include "core/protocol/json_codec.hpp"
#include "core/protocol/slurm/json_fields.hpp"

namespace warproom {

BOOST_DESCRIBE_ENUM(SlurmState, submitting, pending, starting, serving, draining, released, refused,
                    preempted, cancelled, timed_out, failed, ended)
WARPROOM_NAME(SlurmState)

WARPROOM_SLURM_RECORDS(WARPROOM_JSON)
WARPROOM_SLURM_REPLIES(WARPROOM_API_JSON)
WARPROOM_SLURM_REQUESTS(WARPROOM_API_JSON)
WARPROOM_SLURM_REQUESTS(WARPROOM_HTTP)

} // namespace warproom
