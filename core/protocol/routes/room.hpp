#pragma once

#include "core/lab/records.hpp"
#include "core/protocol/routes/replies.hpp"

namespace warproom::api {

struct SeatChange {
    MachineId machine{};
    std::optional<Seat> seat; ///< empty takes it off the map
};
/// Moves these PCs, all or nothing. No two may end up on one seat.
struct ArrangeSeats {
    static constexpr std::string_view route = "POST /v1/seats";
    using Reply = Done;
    std::vector<SeatChange> seats;
};

/// Raising it again changes the note, and keeps the time.
struct RaiseHand {
    static constexpr std::string_view route = "POST /v1/hands";
    using Reply = Done;
    std::string note;
    std::optional<std::string> voucher;
};
/// One's own, or one within reach.
struct LowerHand {
    static constexpr std::string_view route = "DELETE /v1/hands/{id}";
    using Reply = Done;
    PersonId id{};
};

struct Delivery {
    int people = 0;
};
/// To those within reach who sit at these PCs or are named; with neither, to all of them who are seated.
struct SendMessage {
    static constexpr std::string_view route = "POST /v1/messages";
    using Reply = Delivery;
    std::string text;
    std::vector<MachineId> machines;
    std::vector<PersonId> people;
};
struct Messages {
    std::vector<Message> messages;
};
/// Those sent to the caller in the last hour, oldest first.
struct ListMessages {
    static constexpr std::string_view route = "GET /v1/messages";
    using Reply = Messages;
};

} // namespace warproom::api
