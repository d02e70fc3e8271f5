#include "gpu/workloads/random/battery.hpp"

#include <boost/math/distributions/kolmogorov_smirnov.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace warproom::random {
namespace {

using Counts = std::vector<double>;

TestResult chi_square(const char* name, double statistic, double freedom) {
    return {name, statistic, boost::math::gamma_q(freedom / 2, statistic / 2)};
}

TestResult compare_counts(const char* name, const Counts& counts, const std::vector<double>& chances) {
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    double statistic = 0;
    for (std::size_t cell = 0; cell < counts.size(); ++cell) {
        const double expected = total * chances[cell];
        statistic += (counts[cell] - expected) * (counts[cell] - expected) / expected;
    }
    return chi_square(name, statistic, static_cast<double>(counts.size() - 1));
}

/// The cell of each of `count` tuples, whose coordinates are the highest `bits` of successive outputs.
std::vector<std::uint64_t> cells_of_tuples(Sequence& sequence, std::size_t count, unsigned length,
                                           unsigned bits) {
    const std::vector<std::uint32_t> words = sequence.scaled_words(count * length);
    std::vector<std::uint64_t> cells(count);
    for (std::size_t at = 0; at < words.size(); ++at) {
        cells[at / length] = cells[at / length] << bits | words[at] >> (32 - bits);
    }
    return cells;
}

/// Do tuples fall evenly into the cells of a grid?
TestResult serial(const char* name, Sequence& sequence, std::size_t count, unsigned length, unsigned bits) {
    Counts counts(std::size_t{1} << length * bits);
    for (const std::uint64_t cell : cells_of_tuples(sequence, count, length, bits)) {
        ++counts[cell];
    }
    return compare_counts(name, counts, std::vector(counts.size(), 1 / static_cast<double>(counts.size())));
}

/// Are the waits for an output in the lowest eighth geometric?
TestResult gaps(Sequence& sequence) {
    constexpr std::size_t wanted = 1 << 15;
    constexpr std::size_t longest = 40;
    Counts counts(longest + 1);
    std::size_t found = 0;
    std::size_t gap = 0;
    for (const std::uint32_t word : sequence.scaled_words(9 * wanted)) {
        if (word >> 29 != 0) {
            ++gap;
        } else if (found < wanted) {
            ++found;
            ++counts[std::min(std::exchange(gap, 0), longest)];
        }
    }
    counts[longest] += static_cast<double>(wanted - found); // by chance, too rare ever to be seen
    std::vector<double> chances;
    for (std::size_t length = 0; length <= longest; ++length) {
        chances.push_back(std::pow(7.0 / 8, length) * (length < longest ? 1.0 / 8 : 1));
    }
    return compare_counts("gaps", counts, chances);
}

/// Among n birthdays in a year of k days, the number of repeated spacings is Poisson with mean n^3 / 4k.
/// Points on a lattice repeat far more.
TestResult birthday_spacings(Sequence& sequence) {
    constexpr double mean = 32; // n = 2^17, k = 2^44
    std::vector<std::uint64_t> days = cells_of_tuples(sequence, 1 << 17, 2, 22);
    std::ranges::sort(days);
    std::adjacent_difference(days.begin(), days.end(), days.begin());
    std::ranges::sort(days);
    const auto repeats = static_cast<double>(std::ranges::unique(days).size());
    // A count has few values. Taking a random share of its own chance makes the p-value uniform.
    const double share = std::ldexp(sequence.scaled_words(1).front(), -32);
    return {"birthday spacings", repeats,
            boost::math::gamma_p(repeats + 1, mean) +
                share * boost::math::gamma_p_derivative(repeats + 1, mean)};
}

/// The rank, modulo 2. It spoils the rows.
int rank_of(std::span<std::uint64_t> rows) {
    int rank = 0;
    for (std::size_t at = 0; at < rows.size(); ++at) {
        const std::uint64_t pivot = std::bit_floor(rows[at]);
        rank += pivot != 0 ? 1 : 0;
        for (std::uint64_t& row : rows.subspan(at + 1)) {
            row ^= (row & pivot) != 0 ? rows[at] : 0;
        }
    }
    return rank;
}

double chance_of_rank(int rank, int side) {
    double chance = std::ldexp(1.0, -(side - rank) * (side - rank));
    for (int i = 0; i < rank; ++i) {
        chance *= std::pow(1 - std::ldexp(1.0, i - side), 2) / (1 - std::ldexp(1.0, i - rank));
    }
    return chance;
}

/// Are the bits of successive outputs as seldom linearly dependent as chance has it?
TestResult matrix_rank(Sequence& sequence) {
    constexpr int side = 30;
    constexpr std::size_t matrices = 4096;
    std::vector<std::uint64_t> rows = cells_of_tuples(sequence, matrices * side, 1, side);
    Counts counts(4);
    for (std::size_t matrix = 0; matrix < matrices; ++matrix) {
        ++counts[std::min(side - rank_of(std::span(rows).subspan(matrix * side, side)), 3)];
    }
    std::vector chances{chance_of_rank(side, side), chance_of_rank(side - 1, side),
                        chance_of_rank(side - 2, side)};
    chances.push_back(1 - std::accumulate(chances.begin(), chances.end(), 0.0));
    return compare_counts("matrix rank", counts, chances);
}

/// For each pair of independent streams, the correlation times the root of the length is a standard normal.
TestResult stream_correlation(Sequence& side_by_side) {
    constexpr std::size_t width = Battery::compared_streams;
    constexpr std::size_t length = 1 << 13;
    std::vector<double> values; // with mean 0 and deviation 1
    for (const std::uint32_t word : side_by_side.scaled_words(width * length)) {
        values.push_back((word * 0x1p-32 - 0.5) * std::sqrt(12.0));
    }
    double statistic = 0;
    for (std::size_t first = 0; first < width; ++first) {
        for (std::size_t second = 0; second < first; ++second) {
            double sum = 0;
            for (std::size_t row = 0; row < values.size(); row += width) {
                sum += values[row + first] * values[row + second];
            }
            statistic += sum * sum / length;
        }
    }
    return chi_square("stream correlation", statistic, width * (width - 1) / 2.0);
}

TestResult uniformity(const char* name, std::vector<double> p_values) {
    std::ranges::sort(p_values);
    const auto count = static_cast<double>(p_values.size());
    double distance = 0;
    for (double below = 0; const double p_value : p_values) {
        distance = std::max({distance, p_value - below / count, (below + 1) / count - p_value});
        ++below;
    }
    return {name, distance, cdf(complement(boost::math::kolmogorov_smirnov_distribution(count), distance))};
}

SequenceChoice with_compared_streams(SequenceChoice choice) {
    choice.streams = Battery::compared_streams;
    return choice;
}

} // namespace

Battery::Battery(const SequenceChoice& choice, const OutputMaker& maker)
    : sequence_(choice, maker), side_by_side_(with_compared_streams(choice), maker) {}

std::vector<TestResult> Battery::run() {
    return {serial("frequency", sequence_, 1 << 17, 1, 10),
            serial("serial pairs", sequence_, 1 << 17, 2, 6),
            serial("serial triples", sequence_, 1 << 18, 3, 5),
            gaps(sequence_),
            birthday_spacings(sequence_),
            matrix_rank(sequence_),
            stream_correlation(side_by_side_)};
}

std::vector<TestResult> Battery::run_repeatedly(unsigned repeats) {
    std::vector<TestResult> results;
    std::vector<std::vector<double>> p_values;
    for (unsigned repeat = 0; repeat < repeats; ++repeat) {
        results = run();
        p_values.resize(results.size());
        for (std::size_t test = 0; test < results.size(); ++test) {
            p_values[test].push_back(results[test].p_value);
        }
    }
    for (std::size_t test = 0; test < results.size(); ++test) {
        results[test] = uniformity(results[test].name, p_values[test]);
    }
    return results;
}

} // namespace warproom::random
