// The node's side of the data path is in node_test.

#include "core/protocol/upkeep/versions.hpp"

#include "commands.hpp"
#include "gpu/transport/job/job_client.hpp"
#include "gpu/transport/job/link.hpp"
#include "loopback_listener.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <thread>

using namespace warproom;

class VersionsTest : public QObject {
    Q_OBJECT

private slots:
    void the_hub_names_both_versions() {
        TestLab lab;
        const auto ask_with = [&](const std::string& header) {
            return output_of(
                run_and_capture({"curl",
                                 {"-ski", "--noproxy", "*", "-H", header,
                                  "https://127.0.0.1:" + std::to_string(lab.address().port) + "/v1/hub"}}));
        };
        const std::string own = std::to_string(hub_protocol_version);
        const std::string refused = ask_with("Warproom-Protocol: 99");
        VERIFY_SAYS("\"cause\":\"protocol\"", refused);
        VERIFY_SAYS("version 99 of Warproom's hub protocol", refused);
        VERIFY_SAYS(") version " + own + ".", refused);
        VERIFY_SAYS("Warproom-Protocol: " + own, refused);
        VERIFY_SAYS("200 OK", ask_with("warproom-protocol: " + own));
        VERIFY_SAYS("\"protocol\":" + own, ask_with("Accept: */*"));
    }

    void a_job_names_both_versions_whatever_follows_in_the_welcome() {
        struct LaterWelcome {
            std::uint32_t version = 99;
        };
        const Socket listener(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
        const Admission admission{.host = "127.0.0.1", .port = listen_on_loopback(listener.descriptor())};
        std::optional<job::Link<std::variant<LaterWelcome>, job::Request>> link;
        const std::jthread server([&] {
            Socket socket = listener.accept(test_patience).value();
            socket.receive<Knock>(test_patience);
            socket.send(KnockReply{Admitted{}});
            link.emplace(Channel::Side::worker, std::move(socket), admission.run_key).queue(LaterWelcome{});
            link->send_some();
        });
        VERIFY_REFUSED(protocol,
                       "version " + std::to_string(job::protocol_version) +
                           " of Warproom's job protocol, and the GPU server version 99",
                       job::JobClient{admission});
    }

    void a_launcher_names_both_versions() {
        TestLab lab;
        const Path named = lab.folder() / "socket";
        Command shell = command_in(
            lab.admin_home(), "warproom",
            {"shell", "-c",
             "printf %s \"$WARPROOM_LAUNCHER\" >\"$NAMED.new\"; mv \"$NAMED.new\" \"$NAMED\"; read line"});
        shell.environment["NAMED"] = named;
        shell.input = Redirect::pipe();
        lab.add_node("gpu1");
        lab.assign(lab.admin_person(), "gpu1/cpu");
        const Process running(shell);
        QVERIFY(eventually([&] { return exists(named); }));
        const Socket launcher = Socket::connect_unix(*read_file(named));
        launcher.send(AdmissionRequest{.version = 99});
        const std::string reason = std::get<Refusal>(launcher.receive<AdmissionReply>(test_patience)).reason;
        VERIFY_SAYS("version 99", reason);
        VERIFY_SAYS("version " + std::to_string(data_path_version), reason);
    }
};

QTEST_GUILESS_MAIN(VersionsTest)
#include "versions_test.moc"
