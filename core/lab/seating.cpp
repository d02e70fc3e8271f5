#include "core/lab/seating.hpp"

#include "core/failure/failure.hpp"
#include "core/lab/naming.hpp"

#include <map>

namespace warproom {
namespace {

constexpr int most_places = 1000;

} // namespace

std::string describe(const Seat& seat) {
    return (seat.room.empty() ? "" : seat.room + ", ") + "row " + std::to_string(seat.row + 1LL) +
           ", column " + std::to_string(seat.column + 1LL);
}

void check_seats(const std::vector<Machine>& machines) {
    std::map<std::tuple<std::string_view, int, int>, const Machine*> taken;
    for (const Machine& machine : machines) {
        if (!machine.seat) {
            continue;
        }
        const auto& [room, row, column] = *machine.seat;
        if (machine.kind != MachineKind::pc) {
            throw Failure(Cause::bad_input,
                          "'" + machine.name + "' is a GPU server. Only lab PCs have seats.");
        }
        check_room_name(room);
        if (row < 0 || row >= most_places || column < 0 || column >= most_places) {
            throw Failure(Cause::bad_input, "The seat for '" + machine.name +
                                                "' is off the map, which has 1000 rows and 1000 columns.");
        }
        if (const auto [first, is_free] = taken.try_emplace({room, row, column}, &machine); !is_free) {
            throw Failure(Cause::conflict, "'" + first->second->name + "' and '" + machine.name +
                                               "' would both be at " + describe(*machine.seat) +
                                               ". Move one of them elsewhere.");
        }
    }
}

int failures_in_a_row(const std::vector<Run>& runs) {
    int failures = 0;
    for (const Run& run : runs) {
        if (const Outcome outcome = run.report.value().outcome; outcome == Outcome::ok) {
            failures = 0;
        } else if (outcome != Outcome::cancelled && outcome != Outcome::lab_failure) {
            ++failures;
        }
    }
    return failures;
}

} // namespace warproom
