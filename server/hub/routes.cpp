#include "server/hub/routes.hpp"

#include "core/lab/naming.hpp"
#include "server/hub/log.hpp"

namespace warproom {
namespace {

struct Route {
    std::string_view pattern;
    Least least;
    Answer (*serve)(Hub&, const api::HttpRequest&, const Caller&, const AnswerLater&);
};

/// Gives the request to the part of the hub that handles it.
template <class Request>
auto handle(Hub& hub, const Request& request, const Caller& caller) {
    if constexpr (requires { hub.accounts().handle(request, caller); }) {
        return hub.accounts().handle(request, caller);
    } else if constexpr (requires { hub.courses().handle(request, caller); }) {
        return hub.courses().handle(request, caller);
    } else if constexpr (requires { hub.people().handle(request, caller); }) {
        return hub.people().handle(request, caller);
    } else if constexpr (requires { hub.machines().handle(request, caller); }) {
        return hub.machines().handle(request, caller);
    } else if constexpr (requires { hub.room().handle(request, caller); }) {
        return hub.room().handle(request, caller);
    } else if constexpr (requires { hub.pools().handle(request, caller); }) {
        return hub.pools().handle(request, caller);
    } else if constexpr (requires { hub.assignments().handle(request, caller); }) {
        return hub.assignments().handle(request, caller);
    } else if constexpr (requires { hub.admissions().handle(request, caller); }) {
        return hub.admissions().handle(request, caller);
    } else if constexpr (requires { hub.runs().handle(request, caller); }) {
        return hub.runs().handle(request, caller);
    } else {
        return hub.handle(request, caller);
    }
}

template <class Request>
Answer serve(Hub& hub, const api::HttpRequest& http, const Caller& caller, const AnswerLater& later) {
    using Reply = typename Request::Reply;
    auto reply = handle(hub, api::from_http<Request>(http), caller);
    if constexpr (std::same_as<decltype(reply), AfterHashing<Reply>>) {
        hub.accounts().passwords().push(
            std::move(reply.work), [later, finish = std::move(reply.finish)](const PasswordResult& result) {
                later(or_refusal([&] { return Answer{.body = to_json(finish(result))}; }));
            });
        return {.comes_later = true};
    } else {
        return {.body = to_json<Reply>(reply)};
    }
}

template <class Request>
constexpr Route route(Least least) {
    return {Request::route, least, serve<Request>};
}

Answer await_turn(Hub& hub, const api::HttpRequest& http, const Caller& caller, const AnswerLater& later) {
    const auto turn =
        hub.admissions().handle(api::from_http<api::QueueRun>(http), caller,
                                [later](const api::Turn& late) { later({.body = to_json(late)}); });
    return turn ? Answer{.body = to_json(*turn)} : Answer{.comes_later = true};
}

Answer start_events(Hub&, const api::HttpRequest&, const Caller& caller, const AnswerLater&) {
    return {.events_for = caller.person->id, .is_urgent = caller.person->role != Role::student};
}

constexpr std::array routes{
    route<api::SignIn>(Least::nobody),
    route<api::SignInWithPassword>(Least::nobody),
    route<api::SignInWithFirstCode>(Least::nobody),
    route<api::Enrol>(Least::nobody),
    route<api::CheckIn>(Least::machine),
    route<api::Heartbeat>(Least::machine),
    route<api::ReportRun>(Least::token_holder),
    route<api::WhoAmI>(Least::student),
    route<api::GetLab>(Least::student),
    route<api::GetBuildTarget>(Least::student),
    route<api::StartRun>(Least::student),
    Route{api::QueueRun::route, Least::student, await_turn},
    route<api::EndRun>(Least::student),
    route<api::RecordRun>(Least::student),
    route<api::SignOut>(Least::student),
    route<api::ChangePassword>(Least::student),
    route<api::RevokeTokens>(Least::student),
    route<api::RaiseHand>(Least::student),
    route<api::LowerHand>(Least::student),
    route<api::ListMessages>(Least::student),
    route<api::ListCourses>(Least::student),
    route<api::Assign>(Least::instructor),
    route<api::Unassign>(Least::instructor),
    route<api::MakeSignInCode>(Least::instructor),
    route<api::ResetPassword>(Least::instructor),
    route<api::MakeFirstCodes>(Least::instructor),
    route<api::ImportRoster>(Least::instructor),
    route<api::PlaceStudent>(Least::instructor),
    route<api::DropStudent>(Least::instructor),
    route<api::ArrangeSeats>(Least::instructor),
    route<api::SendMessage>(Least::instructor),
    route<api::AddPerson>(Least::admin),
    route<api::ChangePerson>(Least::admin),
    route<api::RemovePerson>(Least::admin),
    route<api::RenameMachine>(Least::admin),
    route<api::RemoveMachine>(Least::admin),
    route<api::ListJoinCodes>(Least::admin),
    route<api::RevokeJoinCode>(Least::admin),
    route<api::SaveCourse>(Least::admin),
    route<api::RemoveCourse>(Least::admin),
    route<api::GetAuditLog>(Least::admin),
    route<api::MakeJoinCode>(Least::admin),
    route<api::SavePool>(Least::admin),
    route<api::RemovePool>(Least::admin),
    route<api::DrainDevice>(Least::admin),
    route<api::SetTimeZone>(Least::admin),
    Route{"GET /v1/events", Least::student, start_events},
};

void check_role(Least least, const Caller& caller) {
    if (least == Least::token_holder || (least == Least::machine && caller.machine)) {
        return;
    }
    if (least == Least::errand && !caller.is_errand) {
        throw Failure(Cause::forbidden,
                      "Only a PC that is measuring overhead may do this. Use `warproom overhead measure`.");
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

Answer or_refusal(const std::function<Answer()>& work) {
    try {
        return work();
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

Answer refusal(const Failure& failure, int status) {
    return {status != 0 ? status : usual_status(failure.cause()),
            to_json(api::ErrorReply{{failure.cause(), failure.what()}})};
}

Answer dispatch(Hub& hub, const Call& call, const AnswerLater& later) {
    bool known_caller = false;
    const auto identify = [&](std::string_view pattern, Least least) {
        Caller caller{
            .token = call.token, .peer_address = call.peer_address, .local_address = call.local_address};
        if (least != Least::nobody) {
            if (!hub.errands().identify(caller)) {
                hub.accounts().identify(caller);
            } else if (!Errands::admits(pattern)) {
                throw Failure(Cause::forbidden, "This token is only for measuring overhead.");
            }
            known_caller = true;
            check_role(least, caller);
        }
        return caller;
    };
    Answer answer = or_refusal([&] {
        for (const Route& known : routes) {
            if (api::matches(known.pattern, call.http.method, call.http.target)) {
                return known.serve(hub, call.http, identify(known.pattern, known.least), later);
            }
        }
        for (const PartRoute& known : hub.part_routes()) {
            if (api::matches(known.pattern, call.http.method, call.http.target)) {
                return known.serve(call.http, identify(known.pattern, known.least), later);
            }
        }
        return no_route(call.http);
    });
    answer.known_caller = known_caller;
    return answer;
}

} // namespace warproom
