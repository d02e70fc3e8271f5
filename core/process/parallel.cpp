#include "core/process/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace warproom {

unsigned usable_cores() {
    cpu_set_t cores;
    return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void in_parallel(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work) {
    std::atomic<std::size_t> next = threads;
    const auto work_from = [&](std::size_t first) {
        for (std::size_t number = first; number < count; number = next++) {
            work(number);
        }
    };
    std::vector<std::future<void>> started;
    for (std::size_t first = 1; first < std::min(threads, count); ++first) {
        started.push_back(std::async(std::launch::async, work_from, first));
    }
    work_from(0);
    for (std::future<void>& one : started) {
        one.get();
    }
}

void on_all_cores(std::size_t count, const std::function<void(std::size_t)>& work) {
    in_parallel(count, usable_cores(), work);
}

} // namespace warproom
