#pragma once

// One form of the bundled operations. Callers use it through Device, which checks what an engine takes on
// trust.

#include "core/failure/failure.hpp"
#include "gpu/workloads/matmul/matmul.hpp"

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <variant>
#include <vector>

namespace warproom::compute {

// Every type here travels between a jar and a Warproom of any later release. See messages.hpp.

/// `cpu` is this machine's own cores. The lab's CPU device speaks the other two.
enum class Backend : std::uint8_t { cuda, opencl, cpu };
enum class Element : std::uint8_t { int32, float32, float64 };

struct Description {
    Backend backend = Backend::cpu;
    std::string label; ///< the lab's, such as "north/gpu0"
    std::string name;
};

enum class Memory : std::uint64_t {};
enum class Kernel : std::uint64_t {};

/// Of a user's kernel. Each is the letter by which compiled CUDA code tells of it.
enum class Parameter : char {
    ints = 'I',
    floats = 'F',
    doubles = 'D',
    any_buffer = 'B', ///< a pointer to any other type
    int32 = 'i',
    int64 = 'l',
    float32 = 'f',
    float64 = 'd',
    any_number = 'n', ///< OpenCL names a typedef, and not what it stands for
    unsupported = '?',
};
struct Compiled {
    Kernel kernel{};
    std::vector<Parameter> parameters;
};
using Value = std::variant<Memory, std::int32_t, std::int64_t, float, double>;

/// How many threads there are along each dimension.
struct Range {
    std::uint8_t dimensions = 1;
    std::array<std::uint32_t, 3> size{1, 1, 1};
    std::array<std::uint32_t, 3> group{}; ///< zeros leave it to the engine
};

enum class Reason : std::uint8_t {
    unavailable,      ///< no such device can be had, or it lacks what the call needs
    out_of_memory,    ///< the device is still usable, as it is after the next two
    does_not_compile, ///< a user's kernel
    refused,          ///< a launch that the device cannot make
    ended,            ///< by a fault, a limit or a lost server
};

class DeviceFailure : public Failure {
public:
    DeviceFailure(Reason reason, const std::string& message)
        : Failure(Cause::no_device, message), reason_(reason) {}

    Reason reason() const noexcept { return reason_; }

private:
    Reason reason_;
};

/// Fills, or takes, the part of a transfer that begins at that byte.
using Source = std::function<void(std::size_t, std::span<std::byte>)>;
using Sink = std::function<void(std::size_t, std::span<const std::byte>)>;

/// Calls return when the device has finished, and throw DeviceFailure. No size is ever 0. Those that compute
/// return the device's seconds.
class Engine {
public:
    virtual ~Engine() = default;

    virtual Description describe() = 0;

    /// Zeroed.
    virtual Memory allocate(std::size_t bytes) = 0;
    virtual void release(Memory memory) = 0;
    virtual void write(Memory memory, std::size_t offset, std::span<const std::byte> from) = 0;
    virtual void read(Memory memory, std::size_t offset, std::span<std::byte> into) = 0;
    /// For memory that cannot be lent for the length of a call, such as a Java array.
    virtual void write_from(Memory memory, std::size_t bytes, const Source& source);
    virtual void read_into(Memory memory, std::size_t bytes, const Sink& sink);

    virtual double sort(Element element, Memory keys, std::uint32_t count) = 0;
    virtual double multiply(Element element, Memory a, Memory b, Memory c, Shape shape) = 0;

    virtual Compiled compile(const std::string& name, const std::string& source) = 0;
    virtual double launch(Kernel kernel, const Range& range, const std::vector<Value>& values) = 0;

    /// From another thread: makes the call in progress, and all later ones, fail if they would wait on a lab.
    virtual void abandon() {}
};

std::unique_ptr<Engine> make_cpu_engine();

} // namespace warproom::compute
