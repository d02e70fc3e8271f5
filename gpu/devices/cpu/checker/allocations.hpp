#pragma once

#include "core/protocol/findings.hpp"
#include "gpu/devices/device_types.hpp"

#include <cstdlib>
#include <map>
#include <memory>

namespace warproom::gpu::cpu {

struct Span {
    Address start = 0;
    std::uint64_t size = 0;

    bool covers(Address address, std::uint64_t bytes) const {
        return address - start <= size && bytes <= size - (address - start);
    }
    /// 0 within it, and just past its end.
    std::uint64_t distance_to(Address address) const {
        return address < start ? start - address : address - start - std::min(address - start, size);
    }
};

/// One result of cudaMalloc or of a kernel's malloc, and which of its bytes have been given a value. Several
/// cores may read and mark it at once.
class Allocation : public Span {
public:
    Allocation(Span span, SourceLine line);

    std::uint64_t count_set(Address address, std::uint64_t bytes) const;
    void mark(Address address, std::uint64_t bytes, bool is_set = true);
    /// As after a copy to `address` from the other's `source`.
    void mark_as(Address address, std::uint64_t bytes, const Allocation& other, Address source);
    void release(SourceLine line);

    SourceLine made;
    std::optional<SourceLine> freed;

private:
    template <class Visit>
    void for_each_word(Address address, std::uint64_t bytes, Visit visit) const;

    /// A bit for each byte. From calloc, so that untouched parts cost nothing; if null, all count as set.
    std::unique_ptr<std::uint64_t, void (*)(void*)> set_bits_{nullptr, std::free};
};

/// Freed ones are remembered until their addresses are used again.
class Allocations {
public:
    void add(Span span, const SourceLine& line);
    void release(Address start, SourceLine line);
    void clear() { by_start_.clear(); }

    /// Null only if there are none.
    Allocation* nearest(Address address);
    /// The live one that holds all of the range, or null.
    Allocation* holding(Address address, std::uint64_t bytes);
    /// The one that an access was meant for: that into which its pointer, before any index, points.
    Allocation* meant(Address base, Address address);

private:
    std::map<Address, Allocation> by_start_;
};

} // namespace warproom::gpu::cpu
