#include "gpu/devices/cpu/kernel_output.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <string_view>

namespace warproom::gpu::cpu {
namespace {

// The size of CUDA's printf buffer. A GPU drops what does not fit; here it is written early.
constexpr std::size_t most_held_bytes = 1 << 20;

class ArgumentReader {
public:
    explicit ArgumentReader(const void* arguments) : bytes_(static_cast<const char*>(arguments)) {}

    template <class Value>
    Value next() {
        Value value{};
        offset_ += -offset_ % sizeof value;
        if (bytes_ != nullptr) {
            std::memcpy(&value, bytes_ + offset_, sizeof value);
        }
        offset_ += sizeof value;
        ++count_;
        return value;
    }

    int count() const { return count_; }

private:
    const char* bytes_;
    std::size_t offset_ = 0;
    int count_ = 0;
};

template <class Value>
std::string format_one(const std::string& specification, Value value) {
    const int size = std::snprintf(nullptr, 0, specification.c_str(), value);
    std::string text(std::min(static_cast<std::size_t>(std::max(size, 0)), most_held_bytes), '\0');
    std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
    return text;
}

bool is_one_of(char letter, std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
}

/// Formats the conversion that starts at `format`, and moves past it.
std::string convert(const char*& format, ArgumentReader& arguments) {
    const char* const start = format++;
    std::string specification = "%";
    for (; is_one_of(*format, "#-+ .*0123456789"); ++format) {
        if (*format != '*') {
            specification += *format;
        } else if (const int number = arguments.next<int>(); number < 0 && specification.ends_with('.')) {
            specification.pop_back();
        } else {
            specification += std::to_string(number);
        }
    }
    std::string length;
    for (; is_one_of(*format, "hlLzjt"); ++format) {
        length += *format;
    }
    const char type = *format;
    if (type != '\0') {
        ++format;
    }
    if (is_one_of(type, "diouxX")) {
        return length.empty() || length == "h" || length == "hh"
                   ? format_one(specification + length + type, arguments.next<int>())
                   : format_one(specification + "ll" + type, arguments.next<long long>());
    }
    if (is_one_of(type, "aAeEfFgG")) {
        return format_one(specification + type, arguments.next<double>());
    }
    switch (type) {
    case 'c':
        return format_one(specification + type, arguments.next<int>());
    case 'p':
        return format_one(specification + type, arguments.next<const void*>());
    case 's': {
        const auto* text = arguments.next<const char*>();
        return format_one(specification + type, text == nullptr ? "(null)" : text);
    }
    case '%':
        return "%";
    default:
        return {start, format};
    }
}

} // namespace

Printed format_kernel_print(const char* format, const void* arguments) {
    if (format == nullptr) {
        return {"", -1};
    }
    ArgumentReader reader(arguments);
    std::string text;
    while (*format != '\0') {
        if (*format == '%') {
            text += convert(format, reader);
        } else {
            text += *format++;
        }
    }
    return {text, reader.count()};
}

void KernelOutput::add(std::uint64_t block, const std::string& text) {
    const std::lock_guard lock(mutex_);
    blocks_[block] += text;
    bytes_added_ += text.size();
    if (bytes_added_ > most_held_bytes) {
        write_whole_lines();
    }
}

void KernelOutput::flush() {
    const std::lock_guard lock(mutex_);
    if (blocks_.empty()) {
        return;
    }
    for (const auto& [block, text] : blocks_) {
        std::fwrite(text.data(), 1, text.size(), stdout);
    }
    std::fflush(stdout);
    blocks_.clear();
    bytes_added_ = 0;
}

void KernelOutput::write_whole_lines() {
    for (auto& [block, text] : blocks_) {
        std::size_t size = text.rfind('\n') + 1;
        if (text.size() - size > most_held_bytes) {
            size = text.size();
        }
        std::fwrite(text.data(), 1, size, stdout);
        text = text.substr(size);
    }
    std::fflush(stdout);
    std::erase_if(blocks_, [](const auto& block) { return block.second.empty(); });
    bytes_added_ = 0;
}

} // namespace warproom::gpu::cpu
