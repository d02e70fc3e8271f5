#pragma once

#include "core/home/files.hpp"

namespace warproom {

class Database;

/// How many migrations the database has had. Only reads it. Throws Failure (bad_input), naming `file`, if it
/// is newer or foreign.
std::size_t check_version(Database& database, const Path& file);

} // namespace warproom
