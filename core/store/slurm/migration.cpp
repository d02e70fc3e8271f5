#include "core/store/migrations.hpp"

namespace warproom {

const char* const slurm_migration = "";

} // namespace warproom
