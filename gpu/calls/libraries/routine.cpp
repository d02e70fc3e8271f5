#include "gpu/calls/libraries/routine.hpp"

#include <cstdlib>

namespace warproom::gpu::libraries {
namespace {

/// More than any device holds, and few enough that sums and small multiples cannot overflow.
constexpr std::int64_t too_many = std::int64_t{1} << 50;

} // namespace

Usage::Usage(const Routine& routine, std::vector<Word> words)
    : words_(std::move(words)), letters_(words_.size(), '\0'), element_bytes_(routine.element_bytes) {
    for (std::size_t index = 0; index < words_.size(); ++index) {
        if ((routine.signature.narrow >> index & 1) != 0) {
            words_[index] = to_word(from_word<std::int32_t>(words_[index]));
        }
    }
    routine.apply_rules(*this);
}

void Usage::variant(std::initializer_list<std::int64_t> values) {
    for (const std::int64_t value : values) {
        variant_ = (std::rotl(variant_, 27) ^ static_cast<std::uint64_t>(value)) * 0x9E37'79B9'7F4A'7C15 + 1;
    }
}

void Usage::sizes(std::initializer_list<std::int64_t> values) {
    expected(std::min(values) >= 0);
    // With nothing to do, a library may return before it has looked at the rest.
    variant({std::min(values) == 0});
}

void Usage::clamped(Argument count, std::int64_t least, std::int64_t most) {
    words_[count.index] = static_cast<Word>(std::clamp(count.value, least, most));
}

void Usage::operand(Role role, Argument pointer, std::int64_t elements) {
    variant({pointer == 0});
    operands_.push_back(
        {pointer.index, role, std::clamp<std::int64_t>(elements, 0, too_many) * element_bytes_});
}

void Usage::numbers(Argument pointer, Argument count, std::uint64_t size) {
    of_bytes(size);
    operand(Role::numbers, pointer, count < 0 ? too_many : count.value);
    // Some generators make numbers only in pairs, or in as many dimensions as they have.
    variant({count});
}

void Usage::choice(Argument which, std::string_view letters) {
    const auto number = static_cast<std::uint64_t>(which.value);
    expected(number < letters.size());
    letters_[which.index] = number < letters.size() ? letters[number] : '?';
}

void Usage::any_vector(Argument pointer, std::int64_t length, std::int64_t step) {
    memory(pointer, length <= 0 ? 0 : (length - 1) * std::abs(step) + 1);
}

void Usage::vector(Argument pointer, std::int64_t length, std::int64_t step) {
    expected(step != 0);
    any_vector(pointer, length, step);
}

void Usage::matrix(Argument pointer, std::int64_t lead, std::int64_t rows, std::int64_t columns,
                   bool is_transposed) {
    if (is_transposed) {
        std::swap(rows, columns);
    }
    sizes({rows, columns});
    expected(lead >= std::max<std::int64_t>(rows, 1));
    memory(pointer, rows <= 0 || columns <= 0 ? 0 : (columns - 1) * lead + rows);
}

void Usage::strided(std::int64_t stride, std::int64_t count) {
    sizes({count});
    std::uint64_t& bytes = operands_.back().bytes;
    if (count <= 0 || bytes == 0) {
        bytes = 0;
    } else if (count > 1) {
        const bool fits = stride >= 0 && stride <= too_many / count;
        bytes += (fits ? stride * (count - 1) : too_many) * element_bytes_;
    }
}

} // namespace warproom::gpu::libraries
