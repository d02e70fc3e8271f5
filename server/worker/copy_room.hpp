#pragma once

#include <array>
#include <functional>
#include <span>

namespace warproom::gpu {

/// Host memory in which timed copies lie whole. It is taken from the system only when a copy needs it.
class CopyRoom {
public:
    using Allocate = std::function<std::span<std::byte>(std::size_t)>;

    static constexpr std::size_t largest_copy = std::size_t{64} << 20;

    explicit CopyRoom(Allocate allocate) : allocate_(std::move(allocate)) {}

    /// Empty if there is no room. Growing takes tens of milliseconds.
    std::span<std::byte> take(std::size_t size, const std::function<void()>& before_growing) {
        constexpr std::size_t page = 4096;
        for (Block& block : blocks_) {
            if (size <= block.size - block.used) {
                if (block.memory.empty()) {
                    before_growing();
                    block.memory = allocate_(block.size);
                }
                const std::span<std::byte> taken = block.memory.subspan(block.used, size);
                block.used += (size + page - 1) / page * page;
                return taken;
            }
        }
        return {};
    }

    /// Once nothing uses what was taken.
    void clear() {
        for (Block& block : blocks_) {
            block.used = 0;
        }
    }

private:
    struct Block {
        std::size_t size = 0;
        std::span<std::byte> memory;
        std::size_t used = 0;
    };

    Allocate allocate_;
    /// A small one, as most copies are, and then enough for two large inputs and a result.
    std::array<Block, 4> blocks_{{{largest_copy / 16}, {largest_copy}, {largest_copy}, {largest_copy}}};
};

/// A copy must leave from the same kind of memory as the program's, to take as long.
struct CopyRooms {
    CopyRoom pinned;
    CopyRoom pageable;
};

} // namespace warproom::gpu
