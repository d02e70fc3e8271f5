#include "app/kernels/request.hpp"

#include <algorithm>
#include <charconv>

namespace warproom::compute {

const char* const help =
    R"(Time a bitonic sort or a matrix multiplication on the lab's devices, and check its result
Usage: warproom kernels sort [--count N] [--type int|float] [OPTIONS]
       warproom kernels multiply [--size N|ROWSxINNERxCOLUMNS] [--type float|double] [OPTIONS]

Commands:
  sort                Sort random keys; by default 1048576 ints
  multiply            Multiply random matrices; by default 512 x 512 floats

Options:
  --count N           How many keys
  --size SIZE         Of square matrices, or the three sides, as in 100x300x200
  --type TYPE         Of the numbers
  --device DEVICE     auto, gpu, cpu or a label; auto, the default, is the one predicted to finish first
  --backend BACKEND   auto, cuda, opencl, or cpu for this PC's own cores
  --compare           Try each of your devices with each back end, and this PC
  --exclusive         Wait to have each device alone, for true timings
  --repeats N         Of which the median counts (default 3)
  --json              Print one JSON object
  --json-lines        Print a JSON object for each result, as it comes)";

namespace {

using cli::WrongUsage;

constexpr std::array backend_words{"cuda", "opencl", "cpu"};

std::uint32_t read_number(const std::string& option, const std::string& text, std::uint32_t most) {
    std::uint32_t number = 0;
    const char* end = text.data() + text.size();
    if (const auto read = std::from_chars(text.data(), end, number);
        read.ec != std::errc() || read.ptr != end || number < 1 || number > most) {
        throw WrongUsage(option + " takes a whole number from 1 to " + std::to_string(most) + ", not '" +
                         text + "'.");
    }
    return number;
}

Shape read_shape(const std::string& text) {
    std::vector<std::uint32_t> sides;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find_first_of("xX", start), text.size());
        sides.push_back(read_number("Each side of --size", text.substr(start, end - start), most_elements));
        start = end + 1;
    }
    if (sides.size() != 1 && sides.size() != 3) {
        throw WrongUsage("--size takes one side, or three as in 100x300x200, not '" + text + "'.");
    }
    sides.resize(3, sides.front());
    for (std::size_t side = 0; side < 3; ++side) {
        if (std::size_t{sides[side]} * sides[(side + 1) % 3] > most_elements) {
            throw WrongUsage("A matrix has at most 2147483647 elements. Give a smaller --size.");
        }
    }
    return {sides[0], sides[1], sides[2]};
}

Element read_type(const std::string& text, bool sorts) {
    if (text != "float" && text != (sorts ? "int" : "double")) {
        throw WrongUsage(std::string(sorts ? "A sort's --type is int or float"
                                           : "A multiplication's --type is float or double") +
                         ", not '" + text + "'.");
    }
    return text == "float" ? Element::float32 : sorts ? Element::int32 : Element::float64;
}

std::optional<Backend> read_backend(const std::string& text) {
    const auto* found = std::ranges::find(backend_words, text);
    if (found == backend_words.end() && text != "auto") {
        throw WrongUsage("--backend takes auto, cuda, opencl or cpu, not '" + text + "'.");
    }
    return text == "auto" ? std::nullopt : std::optional(static_cast<Backend>(found - backend_words.begin()));
}

} // namespace

std::string to_string(Backend backend) {
    return backend_words.at(static_cast<std::size_t>(backend));
}

Asked read_request(cli::Words words) {
    const bool sorts = words.take_flag("sort");
    if (!sorts && !words.take_flag("multiply")) {
        throw WrongUsage("Say 'sort' or 'multiply'. See 'warproom kernels --help'.");
    }
    Asked asked{.task = sorts ? Task{.count = 1 << 20} : Task{Element::float32, Shape{512, 512, 512}}};
    while (!words.empty()) {
        if (const auto count = sorts ? words.take_option("--count") : std::nullopt) {
            asked.task.count = read_number("--count", *count, most_elements);
        } else if (const auto size = sorts ? std::nullopt : words.take_option("--size")) {
            asked.task.shape = read_shape(*size);
        } else if (const auto type = words.take_option("--type")) {
            asked.task.element = read_type(*type, sorts);
        } else if (const auto device = words.take_option("--device")) {
            asked.choice.device = *device;
        } else if (const auto backend = words.take_option("--backend")) {
            asked.choice.backend = read_backend(*backend);
        } else if (const auto repeats = words.take_option("--repeats")) {
            asked.repeats = static_cast<int>(read_number("--repeats", *repeats, 1000));
        } else if (words.take_flag("--compare")) {
            asked.compares = true;
        } else if (words.take_flag("--exclusive")) {
            asked.choice.exclusive = true;
        } else if (words.take_flag("--json")) {
            asked.format = Asked::Format::json;
        } else if (words.take_flag("--json-lines")) {
            asked.format = Asked::Format::json_lines;
        } else {
            throw WrongUsage(std::string("'warproom kernels ") + (sorts ? "sort" : "multiply") +
                             "' does not know '" + words.peek() + "'. See 'warproom kernels --help'.");
        }
    }
    if (asked.choice.backend == Backend::cpu && asked.choice.device != "auto") {
        throw WrongUsage("--backend cpu is this PC's own cores, and takes no --device. For the lab's CPU "
                         "device, give --device cpu alone.");
    }
    asked.choice.program = sorts ? "bitonic-sort" : "matrix-multiply";
    asked.choice.task = asked.task.text() + " " + std::to_string(asked.repeats);
    return asked;
}

} // namespace warproom::compute
