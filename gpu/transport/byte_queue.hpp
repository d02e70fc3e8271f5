#pragma once

#include "core/protocol/wire.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

namespace warproom {

/// It neither clears nor, in the usual case, moves its storage.
class ByteQueue {
public:
    ByteView content() const { return {storage_.get() + begin_, end_ - begin_}; }
    std::size_t size() const { return end_ - begin_; }

    std::span<std::byte> room(std::size_t wanted) {
        if (end_ + wanted > capacity_) {
            make_room(wanted);
        }
        return {storage_.get() + end_, wanted};
    }
    void grow(std::size_t count) { end_ += count; }
    void append(ByteView data) {
        copy(data, room(data.size()).data());
        grow(data.size());
    }
    void drop(std::size_t count) {
        begin_ += count;
        if (begin_ == end_) {
            begin_ = end_ = 0;
        }
    }
    std::size_t take(std::span<std::byte> into) {
        const std::size_t count = std::min(into.size(), size());
        copy(content().first(count), into.data());
        drop(count);
        return count;
    }

private:
    /// GCC 12 compiles std::ranges::copy of const bytes to a loop over single bytes.
    static void copy(ByteView from, std::byte* to) {
        if (!from.empty()) {
            std::memcpy(to, from.data(), from.size());
        }
    }

    void make_room(std::size_t wanted) {
        const std::size_t kept = size();
        if (2 * (kept + wanted) > capacity_) {
            capacity_ = 2 * (kept + wanted);
            auto larger = std::make_unique_for_overwrite<std::byte[]>(capacity_);
            copy(content(), larger.get());
            storage_ = std::move(larger);
        } else {
            std::memmove(storage_.get(), storage_.get() + begin_, kept);
        }
        begin_ = 0;
        end_ = kept;
    }

    std::unique_ptr<std::byte[]> storage_;
    std::size_t capacity_ = 0;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
};

} // namespace warproom
