#include "core/store/migrations.hpp"

namespace warproom {

const char* const statistics_migration = R"sql(
)sql";

} // namespace warproom
