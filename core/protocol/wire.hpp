#pragma once

// The binary form of messages: fields in order, little-endian, with no padding and no names.

#include "core/failure/failure.hpp"

#include <boost/pfr/core.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace warproom {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::vector<std::byte>;
using ByteView = std::span<const std::byte>;

namespace wire {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
inline constexpr bool is_array = false;
template <class T, std::size_t Size>
inline constexpr bool is_array<std::array<T, Size>> = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <class T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T> || is_array<T>;
template <class T>
concept Blob = std::same_as<T, std::string> || std::same_as<T, Bytes> || std::same_as<T, ByteView>;

/// A C enumeration cannot hold every number, so one that travels must say here which is its largest.
template <class T>
inline constexpr std::uint32_t largest_value = 0;
template <class T>
concept CEnum = std::is_enum_v<T> && std::is_convertible_v<T, int>;

inline void append(Bytes& out, const void* data, std::size_t size) {
    const std::size_t start = out.size();
    out.resize(start + size);
    if (size != 0) {
        std::memcpy(out.data() + start, data, size);
    }
}

template <class T>
void write(Bytes& out, const T& value) {
    if constexpr (Plain<T>) {
        append(out, &value, sizeof value);
    } else if constexpr (Blob<T>) {
        write(out, static_cast<std::uint32_t>(value.size()));
        append(out, value.data(), value.size());
    } else if constexpr (is_a<T, std::vector>) {
        write(out, static_cast<std::uint32_t>(value.size()));
        for (const auto& element : value) {
            write(out, element);
        }
    } else if constexpr (is_a<T, std::optional>) {
        write(out, value.has_value());
        if (value) {
            write(out, *value);
        }
    } else if constexpr (is_a<T, std::variant>) {
        write(out, static_cast<std::uint8_t>(value.index()));
        std::visit([&](const auto& alternative) { write(out, alternative); }, value);
    } else if constexpr (!std::is_empty_v<T>) {
        boost::pfr::for_each_field(value, [&](const auto& field) { write(out, field); });
    }
}

/// Throws Failure (protocol) rather than read past the end. A ByteView that it gives points into the input.
class Reader {
public:
    explicit Reader(ByteView input) : rest_(input) {}

    bool at_end() const { return rest_.empty(); }

    ByteView take(std::size_t size) {
        if (size > rest_.size()) {
            throw malformed();
        }
        const ByteView taken = rest_.first(size);
        rest_ = rest_.subspan(size);
        return taken;
    }

    template <class T>
    T read() {
        T value{};
        if constexpr (std::same_as<T, bool>) {
            value = read<std::uint8_t>() != 0;
        } else if constexpr (CEnum<T>) {
            static_assert(largest_value<T> != 0 && sizeof(T) == sizeof(std::uint32_t));
            const auto number = read<std::uint32_t>();
            value = number <= largest_value<T> ? static_cast<T>(number) : throw malformed();
        } else if constexpr (Plain<T>) {
            std::memcpy(&value, take(sizeof value).data(), sizeof value);
        } else if constexpr (Blob<T>) {
            const ByteView content = take(read<std::uint32_t>());
            const auto* first = reinterpret_cast<const typename T::value_type*>(content.data());
            value = T(first, first + content.size());
        } else if constexpr (is_a<T, std::vector>) {
            for (auto left = read<std::uint32_t>(); left > 0; --left) {
                value.push_back(read<typename T::value_type>());
            }
        } else if constexpr (is_a<T, std::optional>) {
            if (read<bool>()) {
                value = read<typename T::value_type>();
            }
        } else if constexpr (is_a<T, std::variant>) {
            value = read_alternative<T>(read<std::uint8_t>());
        } else if constexpr (!std::is_empty_v<T>) {
            boost::pfr::for_each_field(value,
                                       [this]<class Field>(Field& field) { field = this->read<Field>(); });
        }
        return value;
    }

    static Failure malformed() {
        return {Cause::protocol,
                "A message was malformed. Check that both sides run the same Warproom version."};
    }

private:
    template <class Variant, std::size_t Index = 0>
    Variant read_alternative(std::size_t index) {
        if constexpr (Index < std::variant_size_v<Variant>) {
            return index == Index ? Variant(read<std::variant_alternative_t<Index, Variant>>())
                                  : read_alternative<Variant, Index + 1>(index);
        } else {
            throw malformed();
        }
    }

    ByteView rest_;
};

template <class T>
Bytes encode(const T& message) {
    Bytes out;
    write(out, message);
    return out;
}

template <class T>
T decode(ByteView input) {
    Reader reader(input);
    T message = reader.read<T>();
    if (!reader.at_end()) {
        throw Reader::malformed();
    }
    return message;
}

} // namespace wire
} // namespace warproom
