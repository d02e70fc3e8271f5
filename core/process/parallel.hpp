#pragma once

#include <cstddef>
#include <functional>

namespace warproom {

/// Those that this process may run on.
unsigned usable_cores();

/// Calls `work` with each number under `count`, on that many threads. What one throws is thrown again.
void in_parallel(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work);

/// The same, with a thread for each usable core.
void on_all_cores(std::size_t count, const std::function<void(std::size_t)>& work);

} // namespace warproom
