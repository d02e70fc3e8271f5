#pragma once

#include "gpu/workloads/compute/engine.hpp"

#include <map>
#include <optional>

namespace warproom::compute {

/// As many as a Java array can have.
inline constexpr std::size_t most_elements = 0x7fffffff;
inline constexpr std::size_t most_source_bytes = 1 << 20;

enum class Buffer : std::uint64_t {};
enum class Operation : std::uint64_t {};
using Argument = std::variant<Buffer, std::int32_t, std::int64_t, float, double>;

template <class Number>
inline constexpr Element element_of = std::same_as<Number, float>    ? Element::float32
                                      : std::same_as<Number, double> ? Element::float64
                                                                     : Element::int32;

constexpr std::size_t size_of(Element element) {
    return element == Element::float64 ? 8 : 4;
}

/// Sorts, multiplies and runs a user's kernels, in the same way on every back end. For one thread at a time.
///
/// A wrong argument throws Failure (bad_input) before anything is changed. All else that fails throws
/// DeviceFailure. The calls that compute return the seconds that the device took, without transfers.
class Device {
public:
    explicit Device(std::unique_ptr<Engine> engine);

    const Description& description() const { return description_; }

    /// Zeroed. It lasts until it is released, or the device ends.
    Buffer allocate(Element element, std::size_t count);
    void release(Buffer buffer);
    /// All of it.
    void write(Buffer buffer, std::span<const std::byte> from);
    void read(Buffer buffer, std::span<std::byte> into);
    void write_from(Buffer buffer, std::size_t bytes, const Source& source);
    void read_into(Buffer buffer, std::size_t bytes, const Sink& sink);

    /// Ints or floats, ascending. As in Java, -0.0 comes before 0.0, and NaN last.
    double sort(Buffer keys);
    /// c = a b, of floats or doubles, each row by row. `c` must be neither of the others.
    double multiply(Buffer a, Buffer b, Buffer c, Shape shape);

    /// The same with their transfers.
    template <class Number>
    double sort(std::span<Number> keys);
    template <class Real>
    double multiply(std::span<const Real> a, std::span<const Real> b, std::span<Real> c, Shape shape);

    /// Compiles the kernel of that name, from OpenCL C or CUDA, as the back end is.
    Operation define(const std::string& name, const std::string& source);
    double run(Operation operation, const Range& range, const std::vector<Argument>& arguments);

    /// As Engine::abandon.
    void abandon() { engine_->abandon(); }

private:
    struct Held {
        Element element = Element::int32;
        std::size_t count = 0;
        Memory memory{};
    };
    struct Defined {
        std::string name;
        Compiled compiled;
    };
    /// A buffer for the length of one call.
    class Scratch {
    public:
        Scratch(Device& device, Element element, std::size_t count)
            : device_(device), buffer_(device.allocate(element, count)) {}
        Scratch(const Scratch&) = delete;
        Scratch& operator=(const Scratch&) = delete;
        ~Scratch();

        operator Buffer() const { return buffer_; }

    private:
        Device& device_;
        Buffer buffer_;
    };

    const Held& find(Buffer buffer) const;
    const Held& find_whole(Buffer buffer, std::size_t bytes) const;
    Value value_for(const Defined& operation, std::size_t index, const Argument& argument) const;

    std::unique_ptr<Engine> engine_;
    Description description_;
    std::map<Buffer, Held> buffers_;
    std::uint64_t last_buffer_ = 0;
    std::vector<Defined> operations_;
};

template <class Number>
double Device::sort(std::span<Number> keys) {
    const Scratch buffer(*this, element_of<Number>, keys.size());
    write(buffer, std::as_bytes(keys));
    const double seconds = sort(buffer);
    read(buffer, std::as_writable_bytes(keys));
    return seconds;
}

template <class Real>
double Device::multiply(std::span<const Real> a, std::span<const Real> b, std::span<Real> c, Shape shape) {
    const Scratch left(*this, element_of<Real>, a.size());
    const Scratch right(*this, element_of<Real>, b.size());
    const Scratch product(*this, element_of<Real>, c.size());
    write(left, std::as_bytes(a));
    write(right, std::as_bytes(b));
    const double seconds = multiply(left, right, product, shape);
    read(product, std::as_writable_bytes(c));
    return seconds;
}

} // namespace warproom::compute
