#include "gpu/workloads/psystem/engines/cross_check.hpp"

#include "gpu/workloads/psystem/readers/plingua.hpp"

#include <random>

namespace warproom::psystem {
namespace {

constexpr int most_steps = 14;
constexpr std::uint64_t enough_membranes = 400;

/// Draws in one statement are joined with +=, as the order of a sum's operands is up to the compiler.
class ModelWriter {
public:
    explicit ModelWriter(std::uint64_t seed) : random_(seed) {}

    std::string write() {
        text_ = "@model<membrane_division>\ndef main()\n{\n    @mu = ";
        membrane(below(4) + 1);
        text_ += ";\n";
        for (int rules = 2 * labels_ * std::min(objects_, 10) + below(20); rules > 0; --rules) {
            text_ += "    ";
            rule();
            text_ += ";\n";
        }
        return text_ + "}\n";
    }

private:
    int below(int limit) { return static_cast<int>(random_() % limit); }

    std::string charge() { return below(3) != 0 ? "" : below(2) == 0 ? "+" : "-"; }
    std::string label() { return "'" + std::to_string(below(labels_)); }
    /// Low ones are the commonest, so that rules meet their objects.
    std::string object() { return "a{" + std::to_string(below(below(objects_) + 1)) + "}"; }

    std::string multiset(int most) {
        std::string text = "#";
        for (int entries = below(most + 1); entries > 0; --entries) {
            text += ", " + object();
            if (below(4) == 0) {
                text += "*" + std::to_string(has_huge_counts_ ? random_() >> (below(40) + 20) : below(4));
            }
        }
        return text;
    }

    void membrane(int depth) {
        text_ += charge() + "[";
        text_ += multiset(objects_ + 2) + " ";
        for (int children = depth > 0 ? below(3) + (depth > 1 ? 1 : 0) : 0; children > 0; --children) {
            membrane(depth - 1 - below(2));
        }
        text_ += "]" + label();
    }

    /// Never empty, which would make an evolution a send-out.
    void outcome() {
        text_ += charge() + "[";
        text_ += object() + ", ";
        text_ += multiset(1) + "]";
    }

    void rule() {
        const std::string left = object();
        const std::string sign = charge();
        const std::string own = label();
        const int kind = below(20);
        if (kind < 7) {
            text_ += sign + "[" + left + " --> " + multiset(3) + "]" + own;
        } else if (kind < 12) {
            text_ += left + " " + sign + "[]" + own + " --> ";
            outcome();
        } else {
            text_ += sign + "[" + left + "]" + own + " --> ";
            if (kind < 15) {
                text_ += charge() + "[] ";
                text_ += multiset(2);
            } else if (kind == 15) {
                text_ += multiset(2);
            } else {
                for (int sides = kind == 16 ? 1 : 2; sides > 0; --sides) {
                    outcome();
                }
            }
        }
    }

    std::mt19937_64 random_;
    const int labels_ = below(3) + 1;
    const int objects_ = below(4) == 0 ? below(60) + 20 : below(7) + 2;
    const bool has_huge_counts_ = below(4) == 0;
    std::string text_;
};

/// The message of its Failure, if any.
std::string try_to_advance(Engine& engine, std::uint64_t steps) {
    try {
        engine.advance(steps);
        return "";
    } catch (const Failure& failure) {
        return failure.what();
    }
}

bool is_same(Engine& oracle, Engine& other) {
    return oracle.progress() == other.progress() && oracle.census() == other.census() &&
           oracle.membranes(0, most_membranes) == other.membranes(0, most_membranes);
}

/// The step at which they differ, if any.
std::optional<int> find_difference(const System& system, const Settings& settings, const EngineMaker& make,
                                   Compared& compared) {
    const std::unique_ptr<Engine> oracle = make_plain_engine(system, settings);
    const std::unique_ptr<Engine> stepped = make(system, settings);
    int steps = 0;
    std::string failure;
    while (steps < most_steps && failure.empty() && !oracle->progress().halted &&
           oracle->progress().membranes < enough_membranes) {
        ++steps;
        failure = try_to_advance(*oracle, 1);
        if (failure != try_to_advance(*stepped, 1) || (failure.empty() && !is_same(*oracle, *stepped))) {
            return steps;
        }
        ++compared.steps;
        compared.membranes += oracle->progress().membranes;
    }
    compared.overflows += failure.empty() ? 0 : 1;

    // An engine may work differently when it need not stop between steps.
    const std::unique_ptr<Engine> unbroken = make(system, settings);
    if (failure != try_to_advance(*unbroken, steps) || (failure.empty() && !is_same(*oracle, *unbroken))) {
        return steps;
    }
    return std::nullopt;
}

} // namespace

std::string random_model(std::uint64_t seed) {
    return ModelWriter(seed).write();
}

void cross_check(std::uint64_t seed, const EngineMaker& make, Compared& compared) {
    const std::string model = random_model(seed);
    const System system = read_plingua("random model", model);
    for (const std::optional<std::uint64_t> choices : {std::optional<std::uint64_t>(), std::optional(seed)}) {
        const Settings settings{.seed = choices, .threads = 3, .memory = 1U << 30U, .stress = seed % 4 != 0};
        if (const std::optional<int> step = find_difference(system, settings, make, compared)) {
            throw Failure(Cause::internal, "An engine differs from the plain one at step " +
                                               std::to_string(*step) + " of random system " +
                                               std::to_string(seed) + (choices ? ", with that seed" : "") +
                                               ". Please report this, with the model:\n" + model);
        }
    }
}

} // namespace warproom::psystem
