#pragma once

// The migrations that lie beside the code that uses their tables. schema.cpp gives their order.

namespace warproom {

extern const char* const coursework_migration;
extern const char* const overhead_migration;
extern const char* const statistics_migration;
extern const char* const opencl_migration;
extern const char* const placement_migration;
extern const char* const slurm_migration;
extern const char* const upkeep_migration;

} // namespace warproom
