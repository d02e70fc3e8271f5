#pragma once

// Which machine a computer is, when its enrolment may be a copy from a disk image.

#include "core/lab/ids.hpp"

#include <optional>
#include <string>
#include <vector>

namespace warproom {

/// What a disk image does not carry from one computer to the next; and its name and folder, which it may.
struct Hardware {
    std::string name;
    std::optional<std::string> board; ///< the firmware's UUID. Some makers give a whole batch the same
    std::vector<std::string> cards;   ///< network cards' addresses and GPUs' UUIDs
    bool is_virtual = false;          ///< as in a container, whose cards may be new at every start
    std::string folder;               ///< of the service's state, as one computer may run several

    bool operator==(const Hardware&) const = default;
};

enum class Likeness { different, perhaps, same };
Likeness compare(const Hardware& one, const Hardware& other);

/// One of the machines that descend from the same enrolment.
struct Relative {
    enum class Use {
        free,
        unsure, ///< online, but not heard from since the newcomer started: it may be the newcomer, restarted
        taken,
    };

    MachineId id{};
    std::optional<Hardware> hardware;
    std::optional<Hardware> borrower; ///< stands in for `hardware`, which has not been seen since
    Use use = Use::free;
};

struct Recognition {
    enum class Verdict {
        same,
        borrows, ///< a card was replaced, unless the old hardware comes back
        wait,
        clone,
    };

    Verdict verdict = Verdict::clone;
    MachineId machine{}; ///< not for a clone
};

/// `family` starts with the machine whose token the newcomer showed.
Recognition recognise(const Hardware& newcomer, const std::vector<Relative>& family);

} // namespace warproom
