// What the hub does when its peers send too much, too slowly, or are too many.

#include "core/home/settings.hpp"
#include "gpu/transport/hub/pinned_stream.hpp"
#include "played_machines.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QTest>

#include <netinet/in.h>
#include <poll.h>
#include <sys/resource.h>

#include <future>
#include <thread>

using namespace warproom;
using namespace std::chrono_literals;

namespace {

/// A client that writes its own HTTP.
struct Peer {
    Peer(const TestLab& lab, const std::string& text) : stream(lab.address(), test_patience) {
        stream.write(text, test_patience);
    }

    /// All that the hub says, until it has said these words or hangs up.
    std::string hear(const std::string& words = "}\n") {
        std::string heard;
        failure_of([&] {
            while (!mentions(heard, words)) {
                stream.read_into(heard, test_patience);
            }
        });
        return heard;
    }

    PinnedStream stream;
};

std::string head(TestLab& lab, const std::string& route, const std::string& more = "") {
    return route + " HTTP/1.1\r\nAuthorization: Bearer " + read_sign_in(lab.admin_home()).value().token +
           "\r\n" + more + "\r\n";
}

std::string upload(TestLab& lab, std::size_t bytes) {
    return head(lab, "POST /v1/rosters", "Content-Length: " + std::to_string(bytes) + "\r\n");
}

void restart_with(TestLab& lab, const std::string& flag) {
    lab.hub().stop();
    lab.hub().command().arguments.push_back(flag);
    lab.hub().start();
}

/// To the test's hub, from another of loopback's addresses.
Socket connect_from_next_door(const TestLab& lab) {
    const int descriptor = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const sockaddr_in from{AF_INET, 0, {htonl(INADDR_LOOPBACK + 1)}};
    const sockaddr_in to{
        AF_INET, htons(static_cast<std::uint16_t>(lab.address().port)), {htonl(INADDR_LOOPBACK)}};
    if (::bind(descriptor, reinterpret_cast<const sockaddr*>(&from), sizeof from) != 0 ||
        ::connect(descriptor, reinterpret_cast<const sockaddr*>(&to), sizeof to) != 0) {
        throw system_failure(Cause::internal, "Could not connect from 127.0.0.2");
    }
    return Socket(descriptor);
}

} // namespace

#define VERIFY_ANSWER(peer, status, words)                                                                   \
    do {                                                                                                     \
        const std::string heard = (peer).hear();                                                             \
        QVERIFY2(heard.starts_with("HTTP/1.1 " #status) && mentions(heard, (words)), heard.c_str());         \
    } while (false)

class HubLimitsTest : public QObject {
    Q_OBJECT

private slots:
    void too_much_is_refused_before_it_is_sent() {
        TestLab lab;
        VERIFY_ANSWER(Peer(lab, upload(lab, 256 * 1024 + 1)), 413, "256 KiB");
        VERIFY_ANSWER(
            Peer(lab, head(lab, "POST /v1/rosters", "Transfer-Encoding: chunked\r\n") + "40001\r\n"), 413,
            "256 KiB");
        VERIFY_ANSWER(Peer(lab, "GET /v1/me HTTP/1.1\r\nCookie: " + std::string(8192, 'x')), 431, "8 KiB");
        VERIFY_ANSWER(Peer(lab, "hello, hub\r\n\r\n"), 400, "not valid HTTP");
        VERIFY_REFUSED(bad_input, "too deep",
                       lab.admin().exchange({"POST", "/v1/people", std::string(100'000, '[')}));
        std::string largest = R"({"login": "student1"})";
        largest.resize(256 * 1024, ' ');
        QVERIFY(mentions(lab.admin().exchange({"POST", "/v1/people", largest}), "student1"));
    }

    void uploads_share_a_budget_that_small_requests_do_not_need() {
        TestLab lab;
        std::list<Peer> stalled;
        while (stalled.size() < 32) {
            stalled.emplace_back(lab, upload(lab, 256 * 1024));
        }
        const api::HttpRequest large{"POST", "/v1/seats", R"({"seats": []})" + std::string(20'000, ' ')};
        const auto refusal = [&] { return failure_of([&] { lab.admin().exchange(large); }); };
        QVERIFY(eventually([&] { return refusal().has_value(); }));
        VERIFY_REFUSED(unreachable, "Too many large requests", lab.admin().exchange(large));
        lab.admin().call(api::AddPerson{"student1"});
        stalled.clear();
        QVERIFY(eventually([&] { return !refusal(); }));
    }

    void one_address_cannot_take_every_connection() {
        TestLab lab;
        restart_with(lab, "--connections-per-address=3");
        std::vector<Socket> crowd(100);
        std::ranges::generate(crowd, [&] { return connect_from_next_door(lab); });
        std::list<Peer> held;
        while (held.size() < 3) {
            VERIFY_ANSWER(held.emplace_back(lab, head(lab, "GET /v1/me")), 200, "admin");
        }
        QVERIFY((crowd.back().wait(POLLRDHUP, test_patience) & POLLRDHUP) != 0);
        crowd.clear();
        QVERIFY(eventually([&] {
            return mentions(failure_of([&] { lab.admin_person(); }).value().what(),
                            "3 connections from 127.0.0.1");
        }));
        VERIFY_ANSWER(Peer(lab, head(lab, "GET /v1/me")), 429, "--connections-per-address");
        held.pop_back();
        QVERIFY(eventually([&] { return !failure_of([&] { lab.admin_person(); }); }));
    }

    void a_full_hub_says_so() {
        TestLab lab;
        restart_with(lab, "--connections=2");
        std::optional<Socket> first = connect_from_next_door(lab);
        lab.admin_person();
        VERIFY_ANSWER(Peer(lab, head(lab, "GET /v1/me")), 503,
                      "The hub has 2 connections, which is its limit.");
        lab.admin_person();
        first.reset();
        QVERIFY(eventually([&] { return mentions(Peer(lab, head(lab, "GET /v1/me")).hear(), "200 OK"); }));
    }

    void a_person_has_so_many_event_streams() {
        TestLab lab;
        std::list<Peer> streams;
        while (streams.size() < 32) {
            VERIFY_ANSWER(streams.emplace_back(lab, head(lab, "GET /v1/events")), 200, "event: lab");
        }
        VERIFY_ANSWER(Peer(lab, head(lab, "GET /v1/events")), 429, "32 event streams");
        streams.pop_back();
        QVERIFY(eventually(
            [&] { return mentions(Peer(lab, head(lab, "GET /v1/events")).hear(), "event: lab"); }));
    }

    void only_a_known_caller_keeps_its_connection() {
        TestLab lab;
        VERIFY_ANSWER(Peer(lab, "GET /v1/me HTTP/1.1\r\nAuthorization: Bearer 1234\r\n\r\n"), 401,
                      "Connection: close");
        QVERIFY(!mentions(Peer(lab, head(lab, "GET /v1/me")).hear(), "Connection: close"));
    }

    // One test, because each of these waits for some ten seconds.
    void slow_and_silent_peers_are_dropped_and_hold_up_nobody() {
        TestLab lab;
        PlayedMachine pc(lab, MachineKind::pc, "pc-1");
        lab.admin().call(api::RaiseHand{"", pc.voucher()});
        const Socket mute = connect_from_next_door(lab);
        Peer slow_header(lab, "GET /v1/me HTTP/1.1\r\nCookie: ");
        Peer slow_body(lab, head(lab, "GET /v1/me"));
        slow_body.hear();
        slow_body.stream.write(upload(lab, 100'000), test_patience);
        const auto is_dropped = [](Peer& peer) {
            return peer.stream.has_hung_up() || failure_of([&] { peer.stream.write("x", 1s); });
        };
        // Well short of the minute for which an idle connection is kept.
        QVERIFY(eventually(
            [&] {
                return lab.admin_person().role == Role::admin &&
                       is_dropped(slow_header) + is_dropped(slow_body) == 2;
            },
            45s));
        QVERIFY((mute.wait(POLLRDHUP, test_patience) & POLLRDHUP) != 0);

        QVERIFY(eventually([&] { return !lab.machine("pc-1").online; }));
        QVERIFY(mentions(lab.machine("pc-1").offline_reason.value(), "It fell silent at "));
        QVERIFY(!lab.machine("pc-1").seated);
        pc.beat();
        QCOMPARE(lab.machine("pc-1").seated, lab.admin_person().login);
    }

    void a_whole_class_signs_in_at_once_from_one_address() {
        if (qEnvironmentVariableIsEmpty("WARPROOM_TEST_FULL")) {
            QSKIP("It is long: set WARPROOM_TEST_FULL.");
        }
        TestLab lab;
        api::ImportRoster roster{"GPU"};
        while (roster.entries.size() < 120) {
            roster.entries.push_back({.login = "student" + std::to_string(roster.entries.size() + 1)});
        }
        lab.admin().call(roster);
        const CourseId course = lab.admin().call(api::ListCourses{}).courses.at(0).id;
        std::vector<std::future<std::optional<Failure>>> attempts;
        for (const api::FirstCode& slip : lab.admin().call(api::MakeFirstCodes{course}).codes) {
            attempts.push_back(std::async(std::launch::async, [&lab, slip] {
                HubClient client(lab.address(), "");
                client.set_patience(test_patience);
                return failure_of([&] {
                    client.call(api::SignInWithFirstCode{slip.person.login, slip.code, "warp and weft"});
                });
            }));
        }
        QCOMPARE(attempts.size(), 120U);
        for (auto& attempt : attempts) {
            const std::optional<Failure> failure = attempt.get();
            QVERIFY2(!failure, failure ? failure->what() : "");
        }
    }

    void a_thousand_clones_fit_behind_one_address() {
        rlimit files{};
        ::getrlimit(RLIMIT_NOFILE, &files);
        files.rlim_cur = files.rlim_max;
        if (qEnvironmentVariableIsEmpty("WARPROOM_TEST_FULL") || files.rlim_max < 2048 ||
            ::setrlimit(RLIMIT_NOFILE, &files) != 0) {
            QSKIP("It is long, and opens 1000 files: set WARPROOM_TEST_FULL.");
        }
        TestLab lab;
        const PlayedMachine image(lab, MachineKind::pc, "pc");
        std::list<HubClient> agents;
        while (agents.size() < 1000) {
            const std::string mark = std::to_string(agents.size());
            const auto own = HubClient(lab.address(), image.enrolment.token)
                                 .call(api::CheckIn{{"pc", mark, {mark}}, mark})
                                 .enrolment;
            agents.emplace_back(lab.address(), own.value_or(image.enrolment).token)
                .call(api::Heartbeat{.instance = mark});
        }
        for (HubClient& agent : agents) {
            agent.call(api::Heartbeat{});
        }
        const std::vector<Machine> machines = lab.admin().call(api::GetLab{}).machines;
        QCOMPARE(machines.size(), 1000U);
        QCOMPARE(machines.back().name, "pc-1000");
        QVERIFY(machines.back().online);
    }
};

QTEST_APPLESS_MAIN(HubLimitsTest)
#include "hub_limits_test.moc"
