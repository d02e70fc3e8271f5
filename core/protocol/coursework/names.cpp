#include "core/protocol/coursework/routes.hpp"
#include "core/protocol/enum_words.hpp"

namespace warproom {

BOOST_DESCRIBE_ENUM(Verdict, passed, wrong_output, too_slow, ended_badly, time_limit, compile_error, skipped,
                    lab_failure)
BOOST_DESCRIBE_ENUM(MarkingState, waiting, marking, marked)
BOOST_DESCRIBE_ENUM(Access, open, not_yet, closed, other_pc, exam_only)

WARPROOM_NAME(Verdict)
WARPROOM_NAME(MarkingState)
WARPROOM_NAME(Access)

} // namespace warproom
