#include "core/store/migrations.hpp"

namespace warproom {

const char* const overhead_migration = R"sql(
)sql";

} // namespace warproom
