#include "core/protocol/enum_words.hpp"
#include "core/protocol/statistics/routes.hpp"

namespace warproom {

BOOST_DESCRIBE_ENUM(GraphForm, lines, columns, bars, heat_map)
BOOST_DESCRIBE_ENUM(GraphUnit, number, count, seconds, share, bytes)
BOOST_DESCRIBE_ENUM(Statistic, load, memory, runs_at_once, queue_wait, runs, outcomes, run_length, pause,
                    week, gpu_by_person, gpu_by_section, gpu_by_exercise, gpu_by_pool, forwarding_by_exercise,
                    forwarding_by_pc)
WARPROOM_NAME(GraphForm)
WARPROOM_NAME(GraphUnit)
WARPROOM_NAME(Statistic)

} // namespace warproom
