#pragma once

#include "core/protocol/trace.hpp"

#include <map>
#include <span>
#include <string>

namespace warproom::gpu {

/// Fills in the run's Trace. Without the memory for one, it does nothing.
class TraceWriter {
public:
    /// Returns a descriptor of the memory, which the caller closes, or -1.
    int open();

    /// Null once the trace is full.
    TraceEntry* add(std::string_view name);
    void add_spells(std::span<const BusySpell> spells);

private:
    Trace* trace_ = nullptr;
    std::map<std::string, std::uint32_t, std::less<>> names_;
    std::size_t name_bytes_ = 1; ///< the first name is empty
};

} // namespace warproom::gpu
