#pragma once

// Reading and writing rows and tables.

#include "gpu/workloads/psystem/cuda/step.cuh"

#include <type_traits>

namespace warproom::psystem::device {

/// A row's entries by number.
struct RowEntries {
    Cell* row;
    unsigned object_bits;
    bool is_wide;

    __host__ __device__ unsigned in(unsigned cells) const { return is_wide ? cells : cells * words_a_cell; }

    __host__ __device__ std::uint32_t& word(unsigned index) const {
        return reinterpret_cast<std::uint32_t*>(row + std::size_t{index / words_a_cell} *
                                                          warp_size)[index % words_a_cell];
    }

    __host__ __device__ Entry get(unsigned index) const {
        if (is_wide) {
            const Cell cell = row[std::size_t{index} * warp_size];
            return {cell.x, Count{cell.w} << 32U | cell.z};
        }
        return {word(index) & ((1U << object_bits) - 1), word(index) >> object_bits};
    }

    __host__ __device__ void set(unsigned index, Entry entry) const {
        const auto low = static_cast<std::uint32_t>(entry.count);
        if (is_wide) {
            row[std::size_t{index} * warp_size] = {entry.object, 0, low,
                                                   static_cast<std::uint32_t>(entry.count >> 32U)};
        } else {
            word(index) = entry.object | low << object_bits;
        }
    }
};

/// Visits a row: `plain(move, count)` for ordinary entries of narrow cells, unused ones too, and
/// `other(entry, move)` for the rest.
///
/// A thread waits far longer for memory than it computes. So it loads sixteen entries while it works on the
/// sixteen before, looks up all their moves at once, and leaves the few special ones to a loop of their own.
template <class Plain, class Other>
__device__ __forceinline__ void read_row(const RowEntries& entries, unsigned cells,
                                         const Move* __restrict__ moves, const Plain& plain,
                                         const Other& other) {
    constexpr unsigned group = 4;
    const unsigned mask = (1U << entries.object_bits) - 1;
    const unsigned narrow_cells = entries.is_wide ? 0 : cells;
    const auto load = [&](unsigned cell) {
        return cell < narrow_cells ? __ldg(entries.row + std::size_t{cell} * warp_size) : Cell{};
    };
    Cell ahead[group];
#pragma unroll
    for (unsigned cell = 0; cell < group; ++cell) {
        ahead[cell] = load(cell);
    }
    for (unsigned first = 0; first < cells; first += group) {
        std::uint32_t words[group * words_a_cell];
        Move found[group * words_a_cell];
#pragma unroll
        for (unsigned cell = 0; cell < group; ++cell) {
            words[cell * words_a_cell] = ahead[cell].x;
            words[cell * words_a_cell + 1] = ahead[cell].y;
            words[cell * words_a_cell + 2] = ahead[cell].z;
            words[cell * words_a_cell + 3] = ahead[cell].w;
            ahead[cell] = load(first + group + cell);
        }
#pragma unroll
        for (unsigned index = 0; index < group * words_a_cell; ++index) {
            found[index].bits = __ldg(&moves[words[index] & mask].bits);
        }
        unsigned others = entries.is_wide ? (1U << min(group, cells - first)) - 1 : 0;
#pragma unroll
        for (unsigned index = 0; index < group * words_a_cell; ++index) {
            others |= found[index].is_special() ? 1U << index : 0;
            plain(found[index].is_special() ? Move{no_object} : found[index],
                  words[index] >> entries.object_bits);
        }
        for (; others != 0; others &= others - 1) {
            const Entry entry = entries.get(entries.in(first) + __ffs(static_cast<int>(others)) - 1);
            other(entry, moves[entry.object]);
        }
    }
}

/// Appends to a row. It adds an entry to the one before if both are of one object, and no more than that.
template <bool is_wide>
class RowWriter {
public:
    __device__ RowWriter(Cell* row, unsigned object_bits) : next_(row), object_bits_(object_bits) {}

    using Sum = std::conditional_t<is_wide, Count, std::uint32_t>;

    /// `object` may be no_object.
    __device__ __forceinline__ void add_small(Object object, Sum count) {
        if (object == object_) {
            count_ += count;
            troubles_ |= is_wide && count_ < count && object != no_object ? overflowed : 0U;
        } else if (object != no_object) {
            flush();
            object_ = object;
            count_ = count;
        }
        count_bits_ |= object_ != no_object ? count_ : 0;
    }

    __device__ __forceinline__ void add(Object object, Count count) {
        troubles_ |= !is_wide && count >> (32 - object_bits_) != 0 ? needs_wide_cells : 0U;
        add_small(object, static_cast<Sum>(count));
    }

    __device__ void overflow() { troubles_ |= overflowed; }

    /// Returns the number of cells.
    __device__ unsigned finish(const Step& step) {
        flush();
        while (!is_wide && entries_ % words_a_cell != 0) {
            push(0);
        }
        troubles_ |= !is_wide && count_bits_ >> (32 - object_bits_) != 0 ? needs_wide_cells : 0U;
        if (troubles_ != 0) {
            step.report(static_cast<Trouble>(troubles_));
        }
        return is_wide ? entries_ : entries_ / words_a_cell;
    }

private:
    __device__ __forceinline__ void flush() {
        if (object_ == no_object) {
            return;
        }
        if constexpr (is_wide) {
            RowEntries{next_, object_bits_, true}.set(entries_++, {object_, count_});
        } else {
            push(object_ | count_ << object_bits_);
        }
    }

    __device__ __forceinline__ void push(std::uint32_t word) {
        cell_ = {cell_.y, cell_.z, cell_.w, word};
        if (++entries_ % words_a_cell == 0) {
            *next_ = cell_;
            next_ += warp_size;
        }
    }

    Cell* next_;
    const unsigned object_bits_;
    Cell cell_{};
    unsigned entries_ = 0;
    Object object_ = no_object;
    Sum count_ = 0;
    Sum count_bits_ = 0;
    std::uint32_t troubles_ = 0;
};

/// Leaves each object one entry, by a heap sort in place. Returns the number of cells, and adds to
/// `troubles`.
__device__ __noinline__ inline unsigned tidy_row(RowEntries entries, unsigned cells,
                                                 std::uint32_t* troubles) {
    const unsigned size = entries.in(cells);
    const auto sink = [&](Entry entry, unsigned hole, unsigned end) {
        for (unsigned child = 2 * hole + 1; child < end; hole = child, child = 2 * hole + 1) {
            child += child + 1 < end && entries.get(child).object < entries.get(child + 1).object ? 1 : 0;
            if (entries.get(child).object <= entry.object) {
                break;
            }
            entries.set(hole, entries.get(child));
        }
        entries.set(hole, entry);
    };
    for (unsigned root = size / 2; root-- > 0;) {
        sink(entries.get(root), root, size);
    }
    for (unsigned end = size; end-- > 1;) {
        const Entry last = entries.get(end);
        entries.set(end, entries.get(0));
        sink(last, 0, end);
    }

    unsigned kept = 0;
    Entry sum;
    for (unsigned index = 0; index < size; ++index) {
        const Entry entry = entries.get(index);
        if (entry.object == no_object) {
            continue;
        }
        kept += entry.object != sum.object ? 1 : 0;
        sum = {entry.object, entry.count + (entry.object == sum.object ? sum.count : 0)};
        if (entries.is_wide ? sum.count < entry.count : sum.count >> (32 - entries.object_bits) != 0) {
            atomicOr(troubles, entries.is_wide ? overflowed : needs_wide_cells);
        }
        entries.set(kept - 1, sum);
    }
    while (!entries.is_wide && kept % words_a_cell != 0) {
        entries.set(kept++, {});
    }
    return entries.is_wide ? kept : kept / words_a_cell;
}

/// An object is within this many slots of its own, or the table counts as full.
constexpr unsigned longest_probe = 16;

/// Null if the table has never held the object.
__device__ inline Slot* find_slot(const Tables& tables, std::uint32_t table, Object object) {
    if (table == 0) {
        return tables.slots + object;
    }
    for (unsigned probe = 0; probe < min(longest_probe, tables.size); ++probe) {
        Slot* slot = tables.begin(table) + ((object + probe) & (tables.size - 1));
        if (slot->object == object || slot->object == no_object) {
            return slot->object == object ? slot : nullptr;
        }
    }
    return nullptr;
}

/// Adds to a table that other threads add to as well.
struct TableWriter {
    const Step& step;
    Slot* slots;
    std::uint32_t size;

    __device__ void overflow() const { step.report(overflowed); }

    __device__ void add(Object object, Count count) const {
        // Siblings tend to add the same to their parent, so one thread of the warp adds for all that do.
        const unsigned active = __activemask();
        const unsigned peers = __match_any_sync(active, reinterpret_cast<Total>(slots)) &
                               __match_any_sync(active, object) & __match_any_sync(active, Total{count});
        if (lane() + 1 != static_cast<unsigned>(__ffs(static_cast<int>(peers)))) {
            return;
        }
        const auto times = static_cast<Total>(__popc(peers));
        const Total sum = count * times;
        for (unsigned probe = 0; probe < min(longest_probe, size); ++probe) {
            Slot& slot = slots[(object + probe) & (size - 1)];
            const Object holder = atomicCAS(&slot.object, no_object, object);
            if (holder == no_object || holder == object) {
                if (atomicAdd(&slot.count, sum) + sum < sum || __umul64hi(count, times) != 0) {
                    overflow();
                }
                return;
            }
        }
        step.report(table_is_full);
    }
};

} // namespace warproom::psystem::device
