#include "app/cli/lab/room.hpp"

#include "app/cli/lab/visit.hpp"
#include "core/lab/seating.hpp"

#include <algorithm>
#include <cstring>

namespace warproom::cli {
namespace {

/// Fewer failures are an ordinary part of writing a program.
constexpr int failures_worth_showing = 3;

std::string sentence(const std::vector<std::string>& words) {
    std::string text;
    for (const std::string& word : words) {
        text += (text.empty() ? "" : " ") + word;
    }
    return text;
}

/// By room, row and column; then those with no seat, with pc-9 before pc-10.
std::vector<Machine> pcs_in_order(const api::Lab& lab) {
    std::vector<Machine> pcs = lab.machines;
    std::erase_if(pcs, [](const Machine& machine) { return machine.kind != MachineKind::pc; });
    std::ranges::sort(pcs, [](const Machine& one, const Machine& other) {
        if (one.seat && other.seat) {
            return std::tie(one.seat->room, one.seat->row, one.seat->column) <
                   std::tie(other.seat->room, other.seat->row, other.seat->column);
        }
        return one.seat || other.seat ? one.seat.has_value()
                                      : ::strverscmp(one.name.c_str(), other.name.c_str()) < 0;
    });
    return pcs;
}

/// What goes on at one PC.
struct Desk {
    std::string state;
    std::vector<std::string> devices;
    std::optional<std::string> hand; ///< its note
};

Desk look_at(const Machine& pc, const api::Lab& lab) {
    Desk desk;
    for (const Run& run : lab.running) {
        if (run.machine == pc.name && run.device) {
            desk.devices.push_back(*run.device);
        }
    }
    if (const auto hand = std::ranges::find(lab.hands, pc.id, &RaisedHand::machine);
        hand != lab.hands.end()) {
        desk.hand = hand->note;
    }
    desk.state = !pc.online                                                        ? "offline"
                 : !desk.devices.empty()                                           ? "running"
                 : std::ranges::count(lab.queue, pc.name, &QueuedRun::machine) > 0 ? "queued"
                 : pc.failures_in_a_row >= failures_worth_showing                  ? "failing"
                                                                                   : "idle";
    return desk;
}

std::string remarks(const Machine& pc, const Desk& desk) {
    std::vector<std::string> all;
    if (desk.hand) {
        all.push_back(desk.hand->empty() ? "Hand raised." : "Hand raised: \"" + *desk.hand + "\"");
    }
    if (pc.failures_in_a_row >= failures_worth_showing) {
        all.push_back(std::to_string(pc.failures_in_a_row) + " runs in a row have failed.");
    }
    if (pc.offline_reason) {
        all.push_back(*pc.offline_reason);
    }
    return sentence(all);
}

void move_pcs(Visit& visit, const std::vector<api::SeatChange>& changes, const std::string& text,
              Format format) {
    visit.hub.call(api::ArrangeSeats{changes});
    std::vector<Machine> moved;
    for (const auto& [id, seat] : changes) {
        moved.push_back(*std::ranges::find(visit.lab.records().machines, id, &Machine::id));
        moved.back().seat = seat;
    }
    answer(format, JsonObject().add("machines", visit.lab.json(moved)), text);
}

/// The one named; else the lab's only one, if it has just one.
std::string choose_room(const std::optional<std::string>& named, const api::Lab& lab) {
    std::vector<std::string> rooms;
    for (const Machine& pc : pcs_in_order(lab)) {
        if (pc.seat && (rooms.empty() || rooms.back() != pc.seat->room)) {
            rooms.push_back(pc.seat->room);
        }
    }
    if (!named && rooms.size() > 1) {
        throw Failure(Cause::bad_input,
                      "The lab has several rooms: " + join(rooms) + ". Choose one with --room.");
    }
    return named ? *named : rooms.empty() ? "Lab" : rooms.front();
}

std::string count_of(std::size_t count, const char* one, const char* many) {
    return std::to_string(count) + " " + (count == 1 ? one : many);
}

template <class Record, class Id>
std::optional<std::string> name_in(const std::vector<Record>& records, Id id, std::string Record::* field) {
    const auto found = std::ranges::find(records, id, &Record::id);
    return found != records.end() ? std::optional((*found).*field) : std::nullopt;
}

} // namespace

void show_room(const std::optional<std::string>& room, Format format) {
    const LabView lab = Visit().lab;
    std::vector<JsonObject> objects;
    std::vector<Row> rows;
    for (const Machine& pc : pcs_in_order(lab.records())) {
        if (!room || (pc.seat && pc.seat->room == room)) {
            const Desk desk = look_at(pc, lab.records());
            objects.push_back(
                lab.json(pc).add("state", desk.state).add("running_on", desk.devices).add("hand", desk.hand));
            rows.push_back({pc.seat ? describe(*pc.seat) : "-", pc.name, pc.seated.value_or("-"), desk.state,
                            desk.devices.empty() ? "-" : join(desk.devices, ", "), remarks(pc, desk)});
        }
    }
    format == Format::json
        ? print(JsonObject().add("pcs", objects).text())
        : print_table({"SEAT", "PC", "SEATED", "STATE", "DEVICE", "REMARKS"}, rows,
                      room ? "No PC has a seat in that room. 'warproom room' shows them all."
                           : "There are no lab PCs. 'warproom machine join-code pc' makes a code for them.");
}

void seat_pc(const std::string& name, const SeatOptions& options, Format format) {
    Visit visit;
    const Machine& pc = visit.lab.find_pc(name);
    const std::string room =
        pc.seat && !options.room ? pc.seat->room : choose_room(options.room, visit.lab.records());
    const Seat seat{room, options.row - 1, options.column - 1};
    move_pcs(visit, {{pc.id, seat}}, pc.name + " is at " + describe(seat) + ".", format);
}

void arrange_room(const SeatOptions& options, Format format) {
    Visit visit;
    const std::string room = choose_room(options.room, visit.lab.records());
    std::vector<MachineId> order;
    order.reserve(options.pcs.size());
    for (const std::string& name : options.pcs) {
        order.push_back(visit.lab.find_pc(name).id);
    }
    for (const Machine& pc :
         options.pcs.empty() ? pcs_in_order(visit.lab.records()) : std::vector<Machine>()) {
        if (!pc.seat || pc.seat->room == room) {
            order.push_back(pc.id);
        }
    }
    if (order.empty()) {
        throw Failure(Cause::not_found,
                      "No PC is in " + room + " or without a seat. Name the PCs to put there.");
    }
    std::vector<api::SeatChange> changes;
    changes.reserve(order.size());
    for (int place = 0; const MachineId id : order) {
        changes.push_back(
            {id, Seat{room, options.row - 1 + place / options.columns, place % options.columns}});
        ++place;
    }
    move_pcs(visit, changes,
             "Seated " + count_of(changes.size(), "PC", "PCs") + " in " + room + ", " +
                 std::to_string(options.columns) + " to a row.",
             format);
}

void unseat_pcs(const std::vector<std::string>& names, Format format) {
    Visit visit;
    std::vector<api::SeatChange> changes;
    changes.reserve(names.size());
    for (const std::string& name : names) {
        changes.push_back({visit.lab.find_pc(name).id});
    }
    move_pcs(visit, changes, "Took " + join(names) + " off the seat map.", format);
}

void list_hands(Format format) {
    const api::Lab lab = Visit().lab.records();
    std::vector<JsonObject> objects;
    std::vector<Row> rows;
    for (const RaisedHand& hand : lab.hands) {
        const std::string login = name_in(lab.people, hand.person, &Person::login).value_or("");
        const auto pc = name_in(lab.machines, hand.machine, &Machine::name);
        objects.push_back(JsonObject()
                              .add("person", login)
                              .add("machine", pc)
                              .add("note", hand.note)
                              .add("since", format_utc(hand.since)));
        rows.push_back({format_local(hand.since).substr(11, 5), login, pc.value_or("-"), hand.note});
    }
    format == Format::json ? print(JsonObject().add("hands", objects).text())
                           : print_table({"SINCE", "PERSON", "PC", "NOTE"}, rows,
                                         "No hand is raised. 'warproom hand raise' raises yours.");
}

void raise_hand(const std::vector<std::string>& words, Format format) {
    const LabAccess access = open_lab();
    access.client().call(api::RaiseHand{sentence(words), access.voucher()});
    answer(format, JsonObject().add("raised", true),
           "Your hand is raised. 'warproom hand lower' takes it down.");
}

void lower_hands(const std::vector<std::string>& logins, bool all, Format format) {
    Visit visit;
    const api::Lab& lab = visit.lab.records();
    std::vector<PersonId> people;
    people.reserve(logins.size());
    for (const std::string& login : logins) {
        people.push_back(visit.lab.find_person(login).id);
    }
    if (people.empty()) {
        people.push_back(visit.hub.call(api::WhoAmI{}).person.id);
    }
    std::vector<std::string> lowered;
    for (const RaisedHand& hand : lab.hands) {
        if (all || std::ranges::count(people, hand.person) > 0) {
            visit.hub.call(api::LowerHand{hand.person});
            lowered.push_back(name_in(lab.people, hand.person, &Person::login).value_or(""));
        }
    }
    answer(format, JsonObject().add("lowered", lowered),
           lowered.empty()
               ? "There was no raised hand to lower."
               : std::string(lowered.size() == 1 ? "Lowered the hand of " : "Lowered the hands of ") +
                     join(lowered) + ".");
}

void list_messages(Format format) {
    std::vector<JsonObject> objects;
    std::vector<Row> rows;
    for (const Message& message : open_lab().client().call(api::ListMessages{}).messages) {
        objects.push_back(JsonObject()
                              .add("id", message.id)
                              .add("time", format_utc(message.time))
                              .add("from", message.from)
                              .add("text", message.text));
        rows.push_back({format_local(message.time).substr(11, 5), message.from, message.text});
    }
    format == Format::json
        ? print(JsonObject().add("messages", objects).text())
        : print_table({"TIME", "FROM", "MESSAGE"}, rows, "You have had no message in the last hour.");
}

void send_message(const std::vector<std::string>& words, const std::vector<std::string>& pcs,
                  const std::vector<std::string>& logins, Format format) {
    Visit visit;
    api::SendMessage request{sentence(words)};
    for (const std::string& name : pcs) {
        request.machines.push_back(visit.lab.find_pc(name).id);
    }
    for (const std::string& login : logins) {
        request.people.push_back(visit.lab.find_person(login).id);
    }
    const int people = visit.hub.call(request).people;
    answer(
        format, JsonObject().add("people", people),
        people > 0
            ? "Sent to " + count_of(people, "person", "people") + "."
            : "Nobody got it: none of your students is seated there. --person LOGIN reaches one anywhere.");
}

} // namespace warproom::cli
