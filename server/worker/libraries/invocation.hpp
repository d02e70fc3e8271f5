#pragma once

#include "gpu/calls/libraries/routine.hpp"
#include "gpu/devices/device.hpp"

namespace warproom::gpu::libraries {

/// One call, made safe to hand to a library: every pointer among its words is null, or points to the run's
/// device memory, to memory that this owns, or to a part of the heap that faults.
class Invocation {
public:
    /// Throws Failure (protocol) if the request does not fit the routine, and Refused if it asks for too
    /// much.
    Invocation(const Routine& called, const Request& request, const Device& device);

    /// What the library has written for the program. Once.
    Bytes take_outputs();
    /// Calls a function of the routine's own type.
    int call(void* function) const { return routine.signature.invoke(function, words.data()); }
    bool is(std::string_view name) const { return name == routine.name; }
    bool is_stray(std::size_t index) const { return (strays >> index & 1) != 0; }

    const Routine& routine;
    const Usage usage;
    Modes modes;
    Word handle = 0;          ///< as the program knows it
    std::vector<Word> words;  ///< a library puts its own handle in the first
    std::uint32_t strays = 0; ///< a bit for each operand that should be device memory, and is not
    std::vector<Variable> written;

private:
    void bind_to_device(std::size_t index, std::uint64_t bytes, const Device& device);

    std::vector<Bytes> held_; ///< by parameter
};

} // namespace warproom::gpu::libraries
