#include "core/store/migrations.hpp"

namespace warproom {

const char* const upkeep_migration = "";

} // namespace warproom
