#include "core/lab/pool_rules.hpp"

#include "core/failure/require.hpp"
#include "core/lab/naming.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>

namespace warproom {
namespace {

constexpr double mebibyte = 1 << 20;
constexpr double gibibyte = 1024 * mebibyte;
constexpr double most_bytes = 1024 * 1024 * gibibyte;
constexpr double most_seconds = 30 * 24 * 3600;

struct Unit {
    std::string_view spellings; ///< each between spaces
    double size;
};

std::optional<double> parse_quantity(std::string_view text, std::initializer_list<Unit> units) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value, std::chars_format::fixed);
    std::string unit = folded({end, text.end()});
    std::erase(unit, ' ');
    for (const Unit& known : units) {
        if (error == std::errc() && std::isfinite(value) && value > 0 &&
            known.spellings.find(" " + unit + " ") != std::string::npos) {
            return value * known.size;
        }
    }
    return std::nullopt;
}

std::string format_quantity(double value, const char* unit) {
    char digits[32];
    const auto end = std::to_chars(digits, std::end(digits), std::round(value * 100) / 100,
                                   std::chars_format::general, 10);
    return std::string(digits, end.ptr) + " " + unit;
}

bool holds_device(const Pool& pool, DeviceId device) {
    return std::ranges::count(pool.devices, device) != 0;
}

} // namespace

void check_rules(const PoolRules& rules) {
    require(rules.runs_at_once >= 1 && rules.runs_at_once <= 256,
            "A device's runs at once must be from 1 to 256.");
    require(rules.runs_per_person >= 1 && rules.runs_per_person <= 256,
            "A person's runs at once must be from 1 to 256.");
    const auto memory = static_cast<double>(rules.limits.memory_bytes.value_or(1 << 30));
    require(memory >= 2 * mebibyte && memory <= most_bytes,
            "The memory of a run must be from 2 MiB to 1024 TiB.");
    for (const auto& seconds : {rules.limits.run_s, rules.limits.kernel_s, rules.limits.idle_s}) {
        require(!seconds || (*seconds >= 0.1 && *seconds <= most_seconds),
                "A time limit must be from 0.1 s to 30 days, or none.");
    }
}

int slots_of(DeviceId device, std::span<const Pool> pools) {
    int fewest = rules_of(device, pools).runs_at_once;
    for (const Pool& pool : pools) {
        if (holds_device(pool, device)) {
            fewest = std::min(fewest, pool.rules.runs_at_once);
        }
    }
    return fewest;
}

PoolRules rules_of(DeviceId device, std::span<const Pool> pools) {
    const Pool* oldest = nullptr;
    for (const Pool& pool : pools) {
        if (holds_device(pool, device) && (oldest == nullptr || pool.id < oldest->id)) {
            oldest = &pool;
        }
    }
    return oldest != nullptr ? oldest->rules : PoolRules{};
}

std::uint64_t parse_memory(std::string_view text) {
    const auto bytes = parse_quantity(text, {{" b bytes ", 1},
                                             {" k kb kib ", 1024},
                                             {" m mb mib ", mebibyte},
                                             {" g gb gib ", gibibyte},
                                             {" t tb tib ", 1024 * gibibyte}});
    if (!bytes || *bytes > most_bytes) {
        throw Failure(Cause::bad_input, "'" + plain_text(text, 80) +
                                            "' is not an amount of memory. Give a number and a unit, as in "
                                            "512MiB or 1.5GiB.");
    }
    return static_cast<std::uint64_t>(*bytes);
}

double parse_duration(std::string_view text) {
    const auto seconds = parse_quantity(text, {{" ms ", 0.001},
                                               {"  s sec secs second seconds ", 1},
                                               {" m min mins minute minutes ", 60},
                                               {" h hr hour hours ", 3600},
                                               {" d day days ", 24 * 3600}});
    if (!seconds) {
        throw Failure(Cause::bad_input, "'" + plain_text(text, 80) +
                                            "' is not a length of time. Give a number above 0 and a unit, as "
                                            "in 10s, 5min or 1.5h.");
    }
    return *seconds;
}

std::string format_memory(std::uint64_t bytes) {
    const auto size = static_cast<double>(bytes);
    return size >= gibibyte ? format_quantity(size / gibibyte, "GiB")
                            : format_quantity(size / mebibyte, "MiB");
}

std::string format_duration(double seconds) {
    const auto is_whole = [seconds](double unit) { return seconds >= unit && std::fmod(seconds, unit) == 0; };
    return is_whole(3600) ? format_quantity(seconds / 3600, "h")
           : is_whole(60) ? format_quantity(seconds / 60, "min")
                          : format_quantity(seconds, "s");
}

} // namespace warproom
