#pragma once

// The CPU engine's multisets. A row is a run of words, each with an object below and its count above. A count
// that is too large for that follows in two words of its own.

#include "gpu/workloads/psystem/system.hpp"

#include <cstring>
#include <span>

namespace warproom::psystem {

using Row = std::span<std::uint32_t>;

class RowFormat {
public:
    explicit RowFormat(unsigned object_bits)
        : bits_(object_bits), mask_((1U << object_bits) - 1), escape_(~0U >> object_bits) {}

    Object object_at(const std::uint32_t* word) const { return *word & mask_; }

    Count count_at(const std::uint32_t* word) const {
        Count count = *word >> bits_;
        if (count == escape_) [[unlikely]] {
            std::memcpy(&count, word + 1, sizeof count);
        }
        return count;
    }

    /// May leave a count of 0 behind.
    void take_one(std::uint32_t* word) const {
        if (*word >> bits_ == escape_) {
            const Count count = count_at(word) - 1;
            std::memcpy(word + 1, &count, sizeof count);
        } else {
            *word -= 1U << bits_;
        }
    }

    /// Calls `visit` with the address of each entry.
    template <class Visit>
    void for_each(Row row, const Visit& visit) const {
        const RowFormat format = *this; // which `visit` cannot change, so it stays in registers
        for (std::uint32_t *word = row.data(), *end = word + row.size(); word != end; ++word) {
            visit(word, Entry{format.object_at(word), format.count_at(word)});
            if (*word >> format.bits_ == format.escape_) [[unlikely]] {
                word += 2;
            }
        }
    }

    static constexpr std::size_t longest_entry = 3;

    /// Returns the end of what it wrote.
    std::uint32_t* write(std::uint32_t* word, Entry entry) const {
        if (entry.count < escape_) [[likely]] {
            *word = entry.object | static_cast<std::uint32_t>(entry.count) << bits_;
            return word + 1;
        }
        *word = entry.object | escape_ << bits_;
        std::memcpy(word + 1, &entry.count, sizeof entry.count);
        return word + longest_entry;
    }

private:
    unsigned bits_;
    std::uint32_t mask_;
    std::uint32_t escape_;
};

/// Adds up one membrane's objects, at a cost that depends on those alone. One thread's.
class alignas(64) RowBuilder {
public:
    RowBuilder(std::size_t objects, RowFormat format)
        : format_(format), counts_(objects), present_(objects + 1),
          words_(objects * RowFormat::longest_entry) {}

    /// `count` is not 0.
    void add(Object object, Count count) {
        const Count before = counts_[object];
        present_[size_] = object;
        size_ += before == 0 ? 1 : 0;
        if (__builtin_add_overflow(before, count, &counts_[object])) [[unlikely]] {
            counts_[object] = before;
            overflow();
        }
    }

    void overflow() { has_overflowed_ = true; }
    bool has_overflowed() const { return has_overflowed_; }

    /// What has been added since the last call. It lasts until the next.
    Row finish() {
        const RowFormat format = format_;
        std::uint32_t* end = words_.data();
        for (const Object object : std::span(present_).first(size_)) {
            end = format.write(end, {object, counts_[object]});
            counts_[object] = 0;
        }
        size_ = 0;
        return {words_.data(), end};
    }

private:
    RowFormat format_;
    std::vector<Count> counts_;
    std::vector<Object> present_;
    std::size_t size_ = 0;
    std::vector<std::uint32_t> words_;
    bool has_overflowed_ = false;
};

} // namespace warproom::psystem
