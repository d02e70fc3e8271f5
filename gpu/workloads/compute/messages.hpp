#pragma once

// Between a program that has opened a device of the lab, and the child that holds the run for it. They share
// a Unix socket, which is the child's descriptor 3, and a window of memory for transfers.
//
// A jar outlives the release that built it. So never change or remove a message, or a type that one holds:
// add a new one at the end of its variant. Nor may the window's sizes change.

#include "gpu/workloads/compute/engine.hpp"

namespace warproom::compute {

inline constexpr int service_descriptor = 3;

/// While one place of the window is being filled, the others are on their way.
inline constexpr std::size_t place_bytes = std::size_t{48} << 20;
inline constexpr std::size_t window_places = 3;

/// The window's descriptor follows the reply.
struct Describe {};
struct Allocate {
    std::uint64_t bytes = 0;
};
struct Release {
    Memory memory{};
};
struct Transfer {
    Memory memory{};
    std::uint64_t offset = 0;
    std::uint32_t bytes = 0;
    std::uint8_t place = 0;
    bool is_write = false;
};
struct Sort {
    Element element = Element::int32;
    Memory keys{};
    std::uint32_t count = 0;
};
struct Multiply {
    Element element = Element::float32;
    Memory a{};
    Memory b{};
    Memory c{};
    Shape shape;
};
/// The source is at the start of the window.
struct Compile {
    std::string name;
    std::uint32_t source_bytes = 0;
};
struct Launch {
    Kernel kernel{};
    Range range;
    std::vector<Value> values;
};
using Request = std::variant<Describe, Allocate, Release, Transfer, Sort, Multiply, Compile, Launch>;

struct Failed {
    Reason reason = Reason::ended;
    std::string message;
};
struct Finished {
    double seconds = 0;
};
/// One for each request, in order.
using Reply = std::variant<Failed, Finished, Description, Memory, Compiled>;

} // namespace warproom::compute
