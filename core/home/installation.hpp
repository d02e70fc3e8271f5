#pragma once

// Where Warproom's own files are, found from the running program. A build folder is an installation too.

#include "core/home/files.hpp"

namespace warproom {

/// bin/`name`, such as "warproom-worker". Throws Failure (not_found) when it was not built or installed.
Path installed_program(std::string_view name);

/// lib/warproom, which holds the forwarding libcudart.
Path library_folder();

/// share/warproom, which holds `examples`.
Path shared_data_folder();

} // namespace warproom
