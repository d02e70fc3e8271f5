#pragma once

#include "played_machines.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QTest>

#include <cstring>
#include <span>

/// For a list of requests. The hub can serve none that is missing from the list that gives its JSON form.
#define WARPROOM_ROUTE_OF(Request, ...) api::Request::route,

namespace warproom {

struct RouteRoles {
    const char* route;
    const char* roles; ///< the initials of who may use it: nobody, machine, student, instructor, admin
};

/// Sends each route, with no fields and the id 9, as every kind of caller.
inline void verify_roles(TestLab& lab, const std::vector<std::string_view>& routes,
                         std::span<const RouteRoles> admitted) {
    for (const std::string_view route : routes) {
        QVERIFY2(std::ranges::any_of(admitted, [route](const auto& entry) { return entry.route == route; }),
                 ("Say who may use " + std::string(route)).c_str());
    }
    const auto sign_in = [&lab](const std::string& login, Role role) {
        lab.add_person(login, lab.home(login), role);
        return TestLab::client(lab.home(login));
    };
    HubClient nobody(lab.address(), "");
    HubClient stranger(lab.address(), "0123456789abcdef");
    PlayedMachine machine(lab, MachineKind::server, "server9");
    HubClient student = sign_in("student9", Role::student);
    HubClient instructor = sign_in("teacher9", Role::instructor);
    HubClient admin = sign_in("admin9", Role::admin);
    const std::pair<char, HubClient*> callers[] = {{'n', &nobody},         {'n', &stranger},
                                                   {'m', &machine.client}, {'s', &student},
                                                   {'i', &instructor},     {'a', &admin}};
    for (const RouteRoles& entry : admitted) {
        const std::string route = QString(entry.route).replace("{id}", "9").toStdString();
        const api::HttpRequest request{route.substr(0, route.find(' ')), route.substr(route.find(' ') + 1)};
        for (const auto& caller : callers) {
            const auto failure = failure_of([&] {
                std::stop_source stop;
                route == "GET /v1/events"
                    ? caller.second->watch([&](api::Change) { stop.request_stop(); }, stop.get_token())
                    : void(caller.second->exchange(request));
            });
            const std::string seen =
                route + " as " + caller.first + ": " + (failure ? failure->what() : "done");
            const Cause cause = failure ? failure->cause() : Cause::bad_input;
            if (std::strchr(entry.roles, caller.first) != nullptr) {
                QVERIFY2(cause == Cause::bad_input || cause == Cause::unassigned ||
                             mentions(seen, "the id 9"),
                         seen.c_str());
            } else {
                QVERIFY2(cause == (caller.first == 'n' ? Cause::not_signed_in : Cause::forbidden),
                         seen.c_str());
            }
        }
    }
}

} // namespace warproom
