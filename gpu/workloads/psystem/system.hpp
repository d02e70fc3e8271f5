#pragma once

// A P system with active membranes, with its ranges and calls expanded. docs/psystem.md gives the semantics.

#include <cstdint>
#include <string>
#include <vector>

namespace warproom::psystem {

using Object = std::uint32_t; ///< an index into System::objects
using Label = std::uint32_t;  ///< an index into System::labels
using Count = std::uint64_t;
/// Membranes stand in a line, in which the skin is first and a parent comes before its children.
using Position = std::uint32_t;

/// Object 0 is "#", of which no multiset holds any.
inline constexpr Object no_object = 0;
inline constexpr std::uint32_t most_objects = 1U << 20U;
inline constexpr std::uint32_t most_labels = 20'000;
inline constexpr std::uint64_t most_membranes = 0xF000'0000;

enum class Charge : std::uint8_t { neutral, positive, negative };

struct Entry {
    Object object = no_object;
    Count count = 0;

    bool operator==(const Entry&) const = default;
};

/// In order of object, each once, with no count of 0.
using Multiset = std::vector<Entry>;

enum class RuleKind : std::uint8_t { evolution, send_in, send_out, dissolution, division };

struct Rule {
    RuleKind kind = RuleKind::evolution;
    Label label = 0;
    Charge charge = Charge::neutral;
    Object object = no_object;
    Charge new_charge = Charge::neutral;
    Multiset products;
    /// Those of a division's second copy.
    Charge second_charge = Charge::neutral;
    Multiset second_products;
};

struct Membrane {
    Position parent = 0; ///< the skin's is its own
    Label label = 0;
    Charge charge = Charge::neutral;
    Multiset objects;

    bool operator==(const Membrane&) const = default;
};

struct System {
    std::vector<std::string> objects{"#"};
    std::vector<std::string> labels;
    std::vector<Rule> rules; ///< in the file's order
    std::vector<Membrane> membranes;
};

/// Sorts `entries` and adds up those of one object. False if a sum does not fit a Count.
[[nodiscard]] bool make_multiset(std::vector<Entry>& entries);

/// "", "+" or "-"
std::string charge_sign(Charge charge);

/// In the order in which a person looks for them: by name, and x{2} before x{10}.
Multiset in_reading_order(const System& system, Multiset objects);

/// As P-Lingua writes it: "a, x{1,2}*3", or "#".
std::string multiset_text(const System& system, const Multiset& objects);

} // namespace warproom::psystem
