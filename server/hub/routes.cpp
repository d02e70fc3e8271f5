#include "server/hub/routes.hpp"

#include "core/lab/naming.hpp"
#include "server/hub/log.hpp"

namespace warproom {
namespace {

/// The least that a caller must be. An admin may do all that an instructor may, and an instructor all that a
/// student may.
enum class Least { nobody, token_holder, machine, student, instructor, admin };

struct Route {
    std::string_view pattern;
    Least least;
    Answer (*serve)(Hub&, const api::HttpRequest&, const Caller&);
};

template <class Request>
constexpr Route route(Least least) {
    return {Request::route, least, [](Hub& hub, const api::HttpRequest& http, const Caller& caller) {
                const typename Request::Reply reply = hub.handle(api::from_http<Request>(http), caller);
                return Answer{.body = to_json(reply)};
            }};
}

Answer start_events(Hub&, const api::HttpRequest&, const Caller&) {
    return {.starts_events = true};
}

constexpr std::array routes{
    route<api::SignIn>(Least::nobody),          route<api::Enrol>(Least::nobody),
    route<api::Heartbeat>(Least::machine),      route<api::ReportRun>(Least::token_holder),
    route<api::WhoAmI>(Least::student),         route<api::GetLab>(Least::student),
    route<api::GetBuildTarget>(Least::student), route<api::StartRun>(Least::student),
    route<api::RecordRun>(Least::student),      route<api::ListRuns>(Least::student),
    route<api::GetUtilisation>(Least::student), Route{"GET /v1/events", Least::student, start_events},
    route<api::Assign>(Least::instructor),      route<api::Unassign>(Least::instructor),
    route<api::AddPerson>(Least::admin),        route<api::MakeSignInCode>(Least::admin),
    route<api::MakeJoinCode>(Least::admin),     route<api::SavePool>(Least::admin),
    route<api::RemovePool>(Least::admin),
};

void check_role(Least least, const Caller& caller) {
    if (least == Least::token_holder || (least == Least::machine && caller.machine)) {
        return;
    }
    if (least == Least::machine) {
        throw Failure(Cause::forbidden, "Only a node or an agent may do this, with its machine's token.");
    }
    if (!caller.person) {
        throw Failure(Cause::forbidden, "A machine's token may not do this. Sign in with `warproom login`.");
    }
    const Role role = caller.person->role;
    if ((least == Least::admin && role != Role::admin) ||
        (least == Least::instructor && role == Role::student)) {
        throw Failure(Cause::forbidden,
                      "You are signed in as the " + to_string(role) + " '" + caller.person->login +
                          "', and only " +
                          (least == Least::admin ? "an admin" : "an instructor or an admin") +
                          " may do this. Ask one to do it.");
    }
}

Answer no_route(const api::HttpRequest& http) {
    const std::string asked =
        "The hub has no route '" + plain_text(http.method + " " + http.target, 200) + "'. ";
    for (const Route& known : routes) {
        if (api::matches(known.pattern, known.pattern.substr(0, known.pattern.find(' ')), http.target)) {
            return refusal({Cause::not_found, asked + "Try '" + std::string(known.pattern) + "'."});
        }
    }
    return refusal(
        {Cause::not_found, asked + "See docs/api.md, or check that both sides run the same version."});
}

int usual_status(Cause cause) {
    switch (cause) {
    case Cause::bad_input:
    case Cause::protocol:
        return 400;
    case Cause::not_signed_in:
        return 401;
    case Cause::forbidden:
    case Cause::unassigned:
    case Cause::bad_ticket:
        return 403;
    case Cause::not_found:
        return 404;
    case Cause::conflict:
        return 409;
    case Cause::no_device:
        return 503;
    default:
        return 500;
    }
}

} // namespace

Answer refusal(const Failure& failure, int status) {
    return {status != 0 ? status : usual_status(failure.cause()),
            to_json(api::ErrorReply{{failure.cause(), failure.what()}})};
}

Answer dispatch(Hub& hub, const Call& call) {
    try {
        for (const Route& known : routes) {
            if (api::matches(known.pattern, call.http.method, call.http.target)) {
                Caller caller{.peer_address = call.peer_address, .local_address = call.local_address};
                if (known.least != Least::nobody) {
                    hub.identify(call.token, caller);
                    check_role(known.least, caller);
                }
                return known.serve(hub, call.http, caller);
            }
        }
        return no_route(call.http);
    } catch (const std::exception& error) {
        const auto* failure = dynamic_cast<const Failure*>(&error);
        if (failure != nullptr && failure->cause() != Cause::internal) {
            return refusal(*failure);
        }
        log_warning(error.what());
        return refusal(
            {Cause::internal, std::string("The hub failed; please tell your admin. ") + error.what()});
    }
}

} // namespace warproom
