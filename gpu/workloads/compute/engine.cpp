#include "gpu/workloads/compute/engine.hpp"

#include <algorithm>

namespace warproom::compute {
namespace {

constexpr std::size_t part_bytes = 256 * 1024;

} // namespace

void Engine::write_from(Memory memory, std::size_t bytes, const Source& source) {
    std::vector<std::byte> room(std::min(bytes, part_bytes));
    for (std::size_t offset = 0; offset < bytes; offset += part_bytes) {
        const std::span part = std::span(room).first(std::min(bytes - offset, part_bytes));
        source(offset, part);
        write(memory, offset, part);
    }
}

void Engine::read_into(Memory memory, std::size_t bytes, const Sink& sink) {
    std::vector<std::byte> room(std::min(bytes, part_bytes));
    for (std::size_t offset = 0; offset < bytes; offset += part_bytes) {
        const std::span part = std::span(room).first(std::min(bytes - offset, part_bytes));
        read(memory, offset, part);
        sink(offset, part);
    }
}

} // namespace warproom::compute
