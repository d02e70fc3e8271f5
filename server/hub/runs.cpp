#include "server/hub/runs.hpp"

#include "core/failure/require.hpp"
#include "core/lab/naming.hpp"
#include "server/hub/clocks.hpp"

#include <algorithm>

namespace warproom {

NewRun new_run(const Person& person, const std::string& program, double age_s,
               const std::optional<std::string>& key, const std::optional<std::string>& exercise) {
    require(!key || (!key->empty() && key->size() <= 200), "The field 'key' must hold 1 to 200 bytes.");
    require(!program.empty(), "The field 'program' must name the program.");
    // A launcher whose clock was set back must not lose its run over it.
    const Timestamp now = time_now();
    return {.person = person.id,
            .program = plain_text(program, 255),
            .started = now - std::clamp(age_s, 0.0, now),
            .key = key,
            .exercise =
                exercise && !exercise->empty() ? std::optional(plain_text(*exercise, 64)) : std::nullopt};
}

api::Done Runs::handle(const api::EndRun& request, const Caller& caller) {
    const std::string name = std::to_string(number(request.id));
    const auto parties = store_.parties(request.id);
    if (!parties || std::ranges::count(store_.people_who_reach(parties->person), caller.person->id) == 0) {
        throw Failure(Cause::not_found, "There is no run with the id " + name +
                                            " within your reach. `warproom queue` shows those that are.");
    }
    const RunBook::OpenRun* open = book_.find(request.id);
    if (open == nullptr) {
        throw Failure(Cause::conflict, "Run " + name + " has already ended. `warproom usage` shows how.");
    }
    const Person& who = *caller.person;
    const std::string reason = parties->end_reason.value_or(
        "The run was ended by " + (who.name == who.login ? who.login : who.name + " (" + who.login + ")") +
        ".");
    if (who.id == parties->person) {
        store_.save_end_reason(request.id, reason);
    } else {
        audited(store_, caller, "run.end", [&] {
            store_.save_end_reason(request.id, reason);
            return "run " + name + " of " + open->run.person + ": " + open->run.program;
        });
    }
    book_.order_end(request.id, reason);
    return {};
}

api::Done Runs::handle(const api::ReportRun& request, const Caller& caller) {
    const auto person = caller.person ? std::optional(caller.person->id) : std::nullopt;
    book_.report(request.id, {person, caller.machine}, request.report);
    return {};
}

api::Done Runs::handle(const api::RecordRun& request, const Caller& caller) {
    NewRun run = new_run(*caller.person, request.program, request.age_s, request.key, request.exercise);
    run.purpose = caller.is_errand ? Purpose::measuring : Purpose::own;
    // The record may have waited days for the hub, and its voucher grants nothing, so it cannot expire.
    run.machine = fleet_.vouched_pc(request.voucher, 0);
    book_.record(run, request.report);
    return {};
}

} // namespace warproom
