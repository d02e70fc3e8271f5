#include "core/store/migrations.hpp"

namespace warproom {

const char* const placement_migration = "";

} // namespace warproom
