#pragma once

// For an exercise's main(), in plain C++: makes inputs from a seed and prints results. It never says whether
// they are right. Recorded answers depend on `Numbers` and `print`, so those two must not change.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <type_traits>
#include <vector>

namespace harness {

/// Whole numbers from the command line, written as in `n=1000 seed=7`.
class Arguments {
public:
    struct Entry {
        const char* name;
        long long value; ///< when it is left out
        long long least = 1;
        long long most = 1 << 28;
    };

    Arguments(int argc, char** argv, std::initializer_list<Entry> entries) : entries_(entries) {
        for (int index = 1; index < argc; ++index) {
            if (!take(argv[index])) {
                std::fprintf(stderr, "'%s' is not an argument of this program. It takes:\n", argv[index]);
                for (const Entry& entry : entries) {
                    std::fprintf(stderr, "  %s=%lld (from %lld to %lld)\n", entry.name, entry.value,
                                 entry.least, entry.most);
                }
                std::exit(2);
            }
        }
    }

    long long operator[](const char* name) const {
        for (const Entry& entry : entries_) {
            if (std::strcmp(entry.name, name) == 0) {
                return entry.value;
            }
        }
        std::fprintf(stderr, "main() asks for the argument '%s', which it has not declared.\n", name);
        std::exit(2);
    }

private:
    bool take(const char* word) {
        for (Entry& entry : entries_) {
            const std::size_t length = std::strlen(entry.name);
            if (std::strncmp(word, entry.name, length) == 0 && word[length] == '=' &&
                word[length + 1] != '\0') {
                char* end = nullptr;
                entry.value = std::strtoll(word + length + 1, &end, 10);
                return *end == '\0' && entry.value >= entry.least && entry.value <= entry.most;
            }
        }
        return false;
    }

    std::vector<Entry> entries_;
};

/// Test data that is the same on every machine (SplitMix64).
class Numbers {
public:
    explicit Numbers(std::uint64_t seed) : state_(seed) {}

    /// From `least` to `most`, both included.
    int between(int least, int most) {
        std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
        return least + static_cast<int>((bits ^ bits >> 31) % (most - least + 1ULL));
    }

    /// Small whole numbers add up exactly even as floats, in any order and on any device.
    template <class T>
    std::vector<T> many(std::size_t count, int least, int most) {
        std::vector<T> values(count);
        for (T *value = values.data(), *end = value + count; value != end; ++value) {
            *value = static_cast<T>(between(least, most));
        }
        return values;
    }

private:
    std::uint64_t state_;
};

/// Fills an array that is waiting for results, so that `print` can say which never came.
inline constexpr int unwritten_byte = 0xCD;

template <class T>
bool is_filled_with(const T& value, int byte) {
    T filled;
    std::memset(&filled, byte, sizeof filled);
    return std::memcmp(&value, &filled, sizeof filled) == 0;
}

/// Eight to a line, each line beginning with the place of its first. `columns` makes it a matrix.
template <class T>
void print_all(std::FILE* to, const char* name, const std::vector<T>& values, std::size_t columns = 0) {
    const std::size_t width = columns != 0 ? columns : values.size();
    for (std::size_t index = 0; index < values.size(); ++index) {
        const std::size_t column = index % width;
        if (column % 8 == 0 && columns != 0) {
            std::fprintf(to, "%s[%zu][%zu..] =", name, index / width, column);
        } else if (column % 8 == 0) {
            std::fprintf(to, values.size() == 1 ? "%s =" : "%s[%zu..] =", name, column);
        }
        if (is_filled_with(values[index], unwritten_byte)) {
            std::fputs(" unwritten", to);
        } else if constexpr (std::is_floating_point_v<T>) {
            std::fprintf(to, " %.7g", static_cast<double>(values[index]));
        } else {
            std::fprintf(to, " %lld", static_cast<long long>(values[index]));
        }
        if (column % 8 == 7 || column + 1 == width) {
            std::fputc('\n', to);
        }
    }
}

/// On stdout, for the judge. Past 600 values it prints 16 checksums: sums of values times weights of either
/// sign, from 1 to 2, so a wrong or misplaced value moves one by as much as it is wrong.
template <class T>
void print(const char* name, const std::vector<T>& values, std::size_t columns = 0) {
    if (values.size() <= 600) {
        return print_all(stdout, name, values, columns);
    }
    Numbers weights(0);
    for (std::size_t part = 0; part < 16; ++part) {
        const std::size_t first = values.size() * part / 16;
        const std::size_t end = values.size() * (part + 1) / 16;
        double sum = 0;
        for (const T *value = values.data() + first, *last = values.data() + end; value != last; ++value) {
            const int weight = weights.between(-1024, 1023);
            sum += static_cast<double>(*value) * (weight + (weight < 0 ? -1024 : 1024)) / 1024;
        }
        std::printf("checksum of %s[%zu..%zu] = %.3f\n", name, first, end - 1, sum);
    }
}

} // namespace harness
