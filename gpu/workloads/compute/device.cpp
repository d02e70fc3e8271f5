#include "gpu/workloads/compute/device.hpp"

#include "core/failure/require.hpp"

#include <algorithm>
#include <cctype>

namespace warproom::compute {
namespace {

constexpr std::size_t most_parameters = 256;

Failure mistake(const std::string& message) {
    return {Cause::bad_input, message};
}

const char* words_for(Parameter parameter) {
    switch (parameter) {
    case Parameter::ints:
        return "a buffer of ints";
    case Parameter::floats:
        return "a buffer of floats";
    case Parameter::doubles:
        return "a buffer of doubles";
    case Parameter::any_buffer:
        return "a buffer";
    case Parameter::int32:
        return "an int";
    case Parameter::int64:
        return "a long";
    case Parameter::float32:
        return "a float";
    case Parameter::float64:
        return "a double";
    default:
        return "a number";
    }
}

Parameter parameter_of(Element element) {
    return element == Element::int32     ? Parameter::ints
           : element == Element::float32 ? Parameter::floats
                                         : Parameter::doubles;
}

bool is_identifier(const std::string& name) {
    return !name.empty() && name.size() <= 200 && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
           std::ranges::all_of(name, [](unsigned char letter) {
               return letter < 128 && (std::isalnum(letter) != 0 || letter == '_');
           });
}

void require_matrix(const char* which, std::size_t count, std::size_t rows, std::size_t columns) {
    if (count != rows * columns) {
        throw mistake(std::string("The ") + which + " is to have " + std::to_string(rows) + " x " +
                      std::to_string(columns) + " elements, and has " + std::to_string(count) + ".");
    }
}

} // namespace

Device::Device(std::unique_ptr<Engine> engine)
    : engine_(std::move(engine)), description_(engine_->describe()) {}

Device::Scratch::~Scratch() {
    try {
        device_.release(buffer_);
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the next call meets it too.
    }
}

Buffer Device::allocate(Element element, std::size_t count) {
    require(count <= most_elements, "A buffer holds from 0 to 2147483647 elements.");
    // An empty one has memory too, so that a kernel can be given it.
    const Memory memory = engine_->allocate(std::max<std::size_t>(count, 1) * size_of(element));
    const Buffer buffer{++last_buffer_};
    buffers_[buffer] = {element, count, memory};
    return buffer;
}

void Device::release(Buffer buffer) {
    const Memory memory = find(buffer).memory;
    buffers_.erase(buffer);
    engine_->release(memory);
}

const Device::Held& Device::find(Buffer buffer) const {
    const auto found = buffers_.find(buffer);
    require(found != buffers_.end(), "The buffer has been released.");
    return found->second;
}

const Device::Held& Device::find_whole(Buffer buffer, std::size_t bytes) const {
    const Held& held = find(buffer);
    if (bytes != held.count * size_of(held.element)) {
        throw mistake("The buffer has " + std::to_string(held.count) + " elements, and the array " +
                      std::to_string(bytes / size_of(held.element)) + ". They must be equally long.");
    }
    return held;
}

void Device::write(Buffer buffer, std::span<const std::byte> from) {
    if (const Held& held = find_whole(buffer, from.size()); held.count != 0) {
        engine_->write(held.memory, 0, from);
    }
}

void Device::read(Buffer buffer, std::span<std::byte> into) {
    if (const Held& held = find_whole(buffer, into.size()); held.count != 0) {
        engine_->read(held.memory, 0, into);
    }
}

void Device::write_from(Buffer buffer, std::size_t bytes, const Source& source) {
    if (const Held& held = find_whole(buffer, bytes); held.count != 0) {
        engine_->write_from(held.memory, bytes, source);
    }
}

void Device::read_into(Buffer buffer, std::size_t bytes, const Sink& sink) {
    if (const Held& held = find_whole(buffer, bytes); held.count != 0) {
        engine_->read_into(held.memory, bytes, sink);
    }
}

double Device::sort(Buffer keys) {
    const Held& held = find(keys);
    require(held.element != Element::float64, "Only ints and floats can be sorted.");
    return held.count < 2 ? 0
                          : engine_->sort(held.element, held.memory, static_cast<std::uint32_t>(held.count));
}

double Device::multiply(Buffer a, Buffer b, Buffer c, Shape shape) {
    const Held& left = find(a);
    const Held& right = find(b);
    const Held& product = find(c);
    require(left.element != Element::int32 && right.element == left.element &&
                product.element == left.element,
            "The three matrices must all be of floats, or all of doubles.");
    require(c != a && c != b, "The product needs a buffer of its own.");
    require_matrix("first matrix", left.count, shape.rows, shape.inner);
    require_matrix("second matrix", right.count, shape.inner, shape.columns);
    require_matrix("product", product.count, shape.rows, shape.columns);
    if (product.count == 0 || shape.inner == 0) {
        write_from(
            c, product.count * size_of(product.element),
            [](std::size_t /*offset*/, std::span<std::byte> part) { std::ranges::fill(part, std::byte{}); });
        return 0;
    }
    return engine_->multiply(left.element, left.memory, right.memory, product.memory, shape);
}

Operation Device::define(const std::string& name, const std::string& source) {
    require(is_identifier(name), "An operation is named as its kernel is, with letters, digits and '_'.");
    require(!source.empty() && source.size() <= most_source_bytes,
            "An operation's source must be from 1 byte to 1 MiB long.");
    Compiled compiled = engine_->compile(name, source);
    const std::vector<Parameter>& parameters = compiled.parameters;
    if (const auto odd = std::ranges::find(parameters, Parameter::unsupported); odd != parameters.end()) {
        throw DeviceFailure(Reason::does_not_compile,
                            "Parameter " + std::to_string(odd - parameters.begin() + 1) + " of " + name +
                                " cannot be given a value. Use int, long, float, double or a pointer to the "
                                "device's memory, and declare shared or local arrays inside the kernel.");
    }
    require(parameters.size() <= most_parameters, "An operation has at most 256 parameters.");
    operations_.push_back({name, std::move(compiled)});
    return Operation{operations_.size() - 1};
}

Value Device::value_for(const Defined& operation, std::size_t index, const Argument& argument) const {
    const auto* buffer = std::get_if<Buffer>(&argument);
    constexpr Parameter numbers[]{Parameter::int32, Parameter::int64, Parameter::float32, Parameter::float64};
    const Parameter given =
        buffer != nullptr ? parameter_of(find(*buffer).element) : numbers[argument.index() - 1];
    const Parameter wanted = operation.compiled.parameters[index];
    if (wanted != given && wanted != (buffer != nullptr ? Parameter::any_buffer : Parameter::any_number)) {
        throw mistake("Argument " + std::to_string(index + 1) + " of " + operation.name + " must be " +
                      words_for(wanted) + ", and is " + words_for(given) + ".");
    }
    return std::visit(
        [this]<class Given>(Given value) -> Value {
            if constexpr (std::same_as<Given, Buffer>) {
                return this->find(value).memory;
            } else {
                return value;
            }
        },
        argument);
}

double Device::run(Operation operation, const Range& range, const std::vector<Argument>& arguments) {
    require(static_cast<std::size_t>(operation) < operations_.size(), "The device has no such operation.");
    const Defined& defined = operations_[static_cast<std::size_t>(operation)];
    require(range.dimensions >= 1 && range.dimensions <= 3, "A range has one to three dimensions.");
    const auto chosen = std::ranges::count_if(range.group, [](std::uint32_t size) { return size != 0; });
    require(chosen == 0 || chosen == 3, "A group needs at least one thread along each dimension.");
    if (arguments.size() != defined.compiled.parameters.size()) {
        throw mistake(defined.name + " takes " + std::to_string(defined.compiled.parameters.size()) +
                      " arguments, and was given " + std::to_string(arguments.size()) + ".");
    }
    std::vector<Value> values;
    values.reserve(arguments.size());
    for (const Argument& argument : arguments) {
        values.push_back(value_for(defined, values.size(), argument));
    }
    return std::ranges::count(range.size, 0) != 0 ? 0
                                                  : engine_->launch(defined.compiled.kernel, range, values);
}

} // namespace warproom::compute
