#include "gpu/workloads/psystem/engines/engine.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace warproom::psystem {
namespace {

std::string next_step(const Progress& progress) {
    return "in step " + with_commas(progress.steps + 1) + ", with " + with_commas(progress.membranes) +
           (progress.membranes == 1 ? " membrane" : " membranes");
}

} // namespace

void Engine::send_to_environment(const Multiset& objects) {
    Multiset sum = progress_.environment;
    sum.insert(sum.end(), objects.begin(), objects.end());
    if (!make_multiset(sum)) {
        throw count_overflow();
    }
    progress_.environment = std::move(sum);
}

Failure Engine::out_of_memory() const {
    return {Cause::bad_input,
            "The P system ran out of memory " + next_step(progress_) +
                ". Use a smaller instance, or give it more with --memory, or on a GPU --exclusive."};
}

Failure Engine::count_overflow() const {
    return {Cause::bad_input, "An object reached 2^64 copies " + next_step(progress_) +
                                  ", which is more than can be counted. Stop earlier with --max-steps."};
}

std::uint64_t host_memory(const Settings& settings) {
    if (settings.memory != 0) {
        return settings.memory;
    }
    auto bytes = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE);
    if (std::uint64_t container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> container) {
        bytes = std::min(bytes, container);
    }
    return bytes / 2;
}

std::string with_commas(std::uint64_t number) {
    std::string text = std::to_string(number);
    for (std::size_t end = text.size(); end > 3; end -= 3) {
        text.insert(end - 3, ",");
    }
    return text;
}

} // namespace warproom::psystem
