#include "core/store/migrations.hpp"

namespace warproom {

const char* const coursework_migration = R"sql(
)sql";

} // namespace warproom
