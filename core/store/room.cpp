// Seats, raised hands and messages.

#include "core/store/database.hpp"
#include "core/store/store.hpp"

namespace warproom {

void Store::save_seats(const std::vector<api::SeatChange>& changes) {
    atomically([&] {
        // All get up before any sits down, so that two can swap.
        for (const api::SeatChange& change : changes) {
            database_->run("DELETE FROM seats WHERE machine = ?", change.machine);
        }
        for (const auto& [machine, seat] : changes) {
            if (seat) {
                database_->run("INSERT INTO seats VALUES (?, ?, ?, ?)", machine, *seat);
            }
        }
    });
}

void Store::raise_hand(const RaisedHand& hand) {
    database_->run("INSERT INTO hands VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
                   "machine = coalesce(excluded.machine, machine), note = excluded.note",
                   hand);
}

bool Store::lower_hand(PersonId person) {
    return database_->run("DELETE FROM hands WHERE person = ?", person) > 0;
}

std::vector<RaisedHand> Store::hands() {
    return database_->all<RaisedHand>("SELECT person, machine, note, since FROM hands ORDER BY since");
}

void Store::add_message(const Message& message, const std::vector<PersonId>& people, Timestamp keep_since) {
    atomically([&] {
        database_->run("DELETE FROM messages WHERE time < ?", keep_since);
        const auto id =
            database_->one<std::int64_t>("INSERT INTO messages VALUES (NULL, ?, ?, ?) RETURNING id",
                                         message.time, message.from, message.text);
        for (const PersonId person : people) {
            database_->run("INSERT INTO deliveries VALUES (?, ?)", person, id);
        }
    });
}

std::vector<Message> Store::messages(PersonId person, Timestamp since, int last) {
    return database_->all<Message>(
        "SELECT * FROM (SELECT id, time, sender, text FROM deliveries JOIN messages ON id = message "
        "WHERE person = ? AND time >= ? ORDER BY message DESC LIMIT ?) ORDER BY id",
        person, since, last);
}

} // namespace warproom
