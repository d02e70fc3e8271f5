#include "server/hub/room.hpp"

#include "core/lab/naming.hpp"
#include "core/lab/seating.hpp"
#include "server/hub/clocks.hpp"

#include <algorithm>

namespace warproom {
namespace {

constexpr double message_seconds = 3600;
constexpr int most_messages = 20;
constexpr std::size_t longest_message = 1000;
constexpr std::size_t longest_note = 200;
constexpr int most_failures = 99;

/// On one line, with no space at either end.
std::string tidy(const std::string& text, std::size_t longest, const std::string& noun) {
    if (text.size() > longest) {
        throw Failure(Cause::bad_input, "The " + noun + " has " + std::to_string(text.size()) +
                                            " bytes. Shorten it to " + std::to_string(longest) + ".");
    }
    std::string line = plain_text(text, longest);
    line.erase(line.find_last_not_of(' ') + 1);
    return line.erase(0, line.find_first_not_of(' '));
}

} // namespace

api::Done Room::handle(const api::ArrangeSeats& request, const Caller& caller) {
    std::map<MachineId, std::optional<Seat>> moves;
    std::string subject;
    for (const auto& [id, seat] : request.seats) {
        const Machine& machine = fleet_.get(id).machine;
        if (!moves.emplace(id, seat).second) {
            throw Failure(Cause::bad_input, "'" + machine.name + "' is named twice. Give each PC one seat.");
        }
        subject += (subject.empty() ? "" : "; ") + machine.name + ": " + (seat ? describe(*seat) : "no seat");
    }
    std::vector<Machine> machines = fleet_.machines();
    for (Machine& machine : machines) {
        if (const auto moved = moves.find(machine.id); moved != moves.end()) {
            machine.seat = moved->second;
        }
    }
    check_seats(machines);
    if (!moves.empty()) {
        audited(store_, caller, "room.seat", [&] {
            store_.save_seats(request.seats);
            return moves.size() <= 10 ? subject : std::to_string(moves.size()) + " PCs";
        });
        fleet_.arrange(request.seats);
    }
    return {};
}

api::Done Room::handle(const api::RaiseHand& request, const Caller& caller) {
    const Person& person = *caller.person;
    const auto pc = fleet_.vouched_pc(request.voucher, time_now());
    store_.raise_hand({person.id, pc, tidy(request.note, longest_note, "note"), time_now()});
    if (pc) {
        fleet_.seat(*pc, person.login);
    }
    announce_to_(api::Change::lab, store_.people_who_reach(person.id));
    return {};
}

api::Done Room::handle(const api::LowerHand& request, const Caller& caller) {
    const Person person = person_in_reach(store_, caller, request.id);
    const std::vector<RaisedHand> hands = store_.hands();
    // The student and the instructor may both lower it at the same moment.
    if (std::ranges::count(hands, person.id, &RaisedHand::person) == 0) {
        return {};
    }
    if (person.id == caller.person->id) {
        store_.lower_hand(person.id);
    } else {
        audited(store_, caller, "hand.lower", [&] {
            store_.lower_hand(person.id);
            return person.login;
        });
    }
    announce_to_(api::Change::lab, store_.people_who_reach(person.id));
    return {};
}

std::vector<PersonId> Room::audience(const api::SendMessage& request, const Caller& caller) {
    std::set<PersonId> people;
    for (const PersonId id : request.people) {
        people.insert(person_in_reach(store_, caller, id).id);
    }
    std::set<std::optional<std::string>> seated;
    for (const MachineId id : request.machines) {
        seated.insert(fleet_.get(id).machine.seated);
    }
    if (request.machines.empty() && request.people.empty()) {
        for (const Machine& machine : fleet_.machines()) {
            seated.insert(machine.seated);
        }
        seated.erase(caller.person->login);
    }
    for (const Person& person : people_in_reach(store_, caller)) {
        if (seated.contains(person.login)) {
            people.insert(person.id);
        }
    }
    return {people.begin(), people.end()};
}

api::Delivery Room::handle(const api::SendMessage& request, const Caller& caller) {
    const Message message{.time = time_now(),
                          .from = caller.person->name,
                          .text = tidy(request.text, longest_message, "message")};
    if (message.text.empty()) {
        throw Failure(Cause::bad_input, "The message is empty. Write what the room should read.");
    }
    const std::vector<PersonId> people = audience(request, caller);
    if (!people.empty()) {
        audited(store_, caller, "message.send", [&] {
            store_.add_message(message, people, message.time - message_seconds);
            return "to " + std::to_string(people.size()) + ": " + message.text;
        });
        announce_to_(api::Change::lab, people);
    }
    return {static_cast<int>(people.size())};
}

api::Messages Room::handle(const api::ListMessages&, const Caller& caller) {
    return {store_.messages(caller.person->id, time_now() - message_seconds, most_messages)};
}

int Room::failures_of(PersonId person) {
    if (const auto known = failures_.find(person); known != failures_.end()) {
        return known->second;
    }
    const auto newest = [&](int last) {
        return store_.finished_runs({.person = person, .since = time_now() - seat_seconds_, .last = last});
    };
    // Most runs succeed, and then the one row tells.
    const std::vector<Run> last = newest(1);
    const bool is_well = last.empty() || last.front().report->outcome == Outcome::ok;
    return failures_[person] = is_well ? 0 : failures_in_a_row(newest(most_failures));
}

void Room::complete(api::Lab& lab, const Caller& caller) {
    std::map<std::string_view, PersonId> by_login;
    std::set<PersonId> reached;
    for (const Person& person : lab.people) {
        by_login.emplace(person.login, person.id);
        reached.insert(person.id);
    }
    for (Machine& machine : lab.machines) {
        if (const auto found = machine.seated ? by_login.find(*machine.seated) : by_login.end();
            found != by_login.end()) {
            machine.failures_in_a_row = failures_of(found->second);
        }
    }
    lab.hands = store_.hands();
    std::erase_if(lab.hands, [&](const RaisedHand& hand) { return !reached.contains(hand.person); });
    lab.messages = handle(api::ListMessages{}, caller).messages;
}

void Room::see_out(const Person& person) {
    fleet_.unseat(person.login);
    if (store_.lower_hand(person.id)) {
        announce_to_(api::Change::lab, store_.people_who_reach(person.id));
    }
}

void Room::tick() {
    fleet_.unseat_idle(seat_seconds_);
    for (const RaisedHand& hand : store_.hands()) {
        if (hand.since < time_now() - seat_seconds_ && store_.lower_hand(hand.person)) {
            announce_to_(api::Change::lab, store_.people_who_reach(hand.person));
        }
    }
    // Failures grow old too.
    if (steady_now() >= next_recount_) {
        failures_.clear();
        next_recount_ = steady_now() + 600;
    }
}

} // namespace warproom
