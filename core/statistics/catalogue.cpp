#include "core/statistics/catalogue.hpp"

#include <array>

namespace warproom {
namespace {

struct Entry {
    const char* title;
    GraphForm form;
    GraphUnit unit;
    const char* place_title;
    const char* note = "";
};

using enum GraphForm;
using enum GraphUnit;

// In the order of Statistic.
constexpr std::array<Entry, statistic_count> entries{{
    {"GPU load", lines, share, "time"},
    {"GPU memory in use", lines, bytes, "time"},
    {"Runs at once", lines, GraphUnit::number, "time"},
    {"Queue wait", lines, seconds, "time"},
    {"Runs started", columns, count, "time"},
    {"Outcomes", bars, count, "outcome"},
    {"Run length", columns, count, "length"},
    {"Pause between a person’s runs", columns, count, "pause"},
    {"Runs by weekday and hour", heat_map, count, "hour"},
    {"GPU time by person", bars, seconds, "person"},
    {"GPU time by section", bars, seconds, "section"},
    {"GPU time by exercise", bars, seconds, "exercise"},
    {"GPU time by pool", bars, seconds, "pool"},
    {"Forwarding share by exercise (estimate)", bars, share, "exercise",
     "The median share of a run spent waiting on Warproom and the network. It is an estimate from inside "
     "each run, not a comparison with a local GPU."},
    {"Forwarding share by PC (estimate)", bars, share, "PC",
     "An estimate from inside each run, as a median. A PC stands out if most of its runs spend twice as "
     "long on forwarding as is usual for their exercise: check its cable."},
}};

} // namespace

Graph blank_graph(Statistic statistic) {
    const Entry& entry = entries.at(static_cast<std::size_t>(statistic));
    return {to_string(statistic), entry.title, entry.note, entry.form, entry.unit, entry.place_title};
}

std::vector<Statistic> every_statistic() {
    std::vector<Statistic> all;
    all.reserve(statistic_count);
    for (int index = 0; index < statistic_count; ++index) {
        all.push_back(static_cast<Statistic>(index));
    }
    return all;
}

} // namespace warproom
