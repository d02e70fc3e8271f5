#include "../route_roles.hpp"
#include "authority.hpp"
#include "core/protocol/upkeep/json_fields.hpp"

using namespace warproom;

namespace {

constexpr RouteRoles admitted[] = {
    {"GET /v1/hub", "nmsia"},
    {"POST /v1/backups", "a"},
    {"GET /v1/backups", "a"},
    {"GET /v1/backups/{id}", "a"},
    {"GET /v1/backups/{id}/content", "a"},
    {"DELETE /v1/backups/{id}", "a"},
    {"GET /v1/terms", "ia"},
    {"POST /v1/terms", "a"},
    {"GET /v1/terms/{id}/releases", "ia"},
    {"POST /v1/recalls", "a"},
    {"GET /v1/certificate", "sia"},
    {"POST /v1/certificate", "a"},
    {"DELETE /v1/certificate", "a"},
    {"POST /v1/certificate/renew", "a"},
    {"GET /v1/directory", "a"},
    {"POST /v1/directory", "a"},
    {"DELETE /v1/directory", "a"},
    {"POST /v1/directory/search", "a"},
    {"POST /v1/directory/people", "a"},
};

} // namespace

class CertificateTest : public QObject {
    Q_OBJECT

    std::string url(const std::string& host = "127.0.0.1") const {
        return "https://" + host + ":" + std::to_string(lab_->address().port);
    }

    bool curl_trusts(const std::string& authority) const {
        return run_and_capture({"curl", {"-sf", "--noproxy", "*", "--cacert", authority, url() + "/v1/hub"}})
            .status.succeeded();
    }

    std::optional<TestLab> lab_;

private slots:
    void init() { lab_.emplace(); }

    void every_route_of_upkeep_admits_only_its_roles() {
        verify_roles(*lab_, {WARPROOM_UPKEEP_REQUESTS(WARPROOM_ROUTE_OF)}, admitted);
    }

    void a_pc_that_is_off_through_every_renewal_need_not_enrol_again() {
        const Home& admin = lab_->admin_home();
        TestService& pc = lab_->add_agent("pc1");
        const MachineId id = lab_->machine("pc1").id;
        lab_->add_person("student1", pc.home());
        pc.stop();
        pc.command().arguments.clear();

        const Authority first(lab_->folder() / "first");
        const Authority second(lab_->folder() / "second");
        const auto old_one = first.issue("hub", "IP:127.0.0.1,DNS:hub.example.edu", "rsa:2048");
        const auto new_one = second.issue("hub", "IP:127.0.0.1");
        QVERIFY(!curl_trusts(first.root()));
        VERIFY_SAYS("127.0.0.1 and hub.example.edu",
                    ask(admin, {"certificate", "use", old_one.chain, old_one.key}));
        QVERIFY(curl_trusts(first.root()));
        VERIFY_SAYS("in 19 days", ask(admin, {"certificate", "use", new_one.chain, new_one.key}));
        QVERIFY(curl_trusts(second.root()) && !curl_trusts(first.root()));
        VERIFY_SAYS("in 399 days",
                    ask(admin, {"certificate", "renew", "--days", "400", "--name", "127.0.0.1"}));
        lab_->hub().stop();
        lab_->hub().start();
        QVERIFY(curl_trusts(second.root()));
        QVERIFY(eventually(
            [this] { return mentions(lab_->hub().log(), "Replace it with `warproom certificate use`"); }));

        pc.start();
        QVERIFY(eventually([this] { return lab_->machine("pc1").online; }));
        QCOMPARE(lab_->machine("pc1").id, id);
        VERIFY_SAYS("student1", ask(pc.home(), {"status"}));

        ask(admin, {"certificate", "remove"});
        QVERIFY(!curl_trusts(second.root()));
        QVERIFY(curl_trusts(admin.service_folder("hub") / "certificate.pem"));
    }

    void a_certificate_that_cannot_serve_is_refused() {
        const Home& admin = lab_->admin_home();
        const Authority authority(lab_->folder() / "authority");
        const auto good = authority.issue("hub", "IP:127.0.0.1");
        const auto other = authority.issue("other", "IP:127.0.0.1");
        const std::string made = lab_->folder() / "made.pem";
        write_file(made, *read_file(good.key) + *read_file(authority.root()) + *read_file(good.chain));
        VERIFY_SAYS("CN=hub", ask(admin, {"certificate", "use", made}));

        VERIFY_SAYS("belongs to none", complaint(admin, {"certificate", "use", good.chain, other.key}));
        VERIFY_SAYS("No private key", complaint(admin, {"certificate", "use", good.chain}));
        VERIFY_SAYS("No certificate", complaint(admin, {"certificate", "use", good.key, good.chain}));
        VERIFY_SAYS("no file", complaint(admin, {"certificate", "use", made + "x"}));
        write_file(made, read_file(good.chain)->erase(900, 70));
        VERIFY_SAYS("damaged", complaint(admin, {"certificate", "use", made, good.key}));
        output_of(run_and_capture(
            {"openssl", {"pkey", "-in", good.key, "-aes128", "-passout", "pass:word", "-out", made}}));
        VERIFY_SAYS("passphrase", complaint(admin, {"certificate", "use", good.chain, made}));
        output_of(run_and_capture(
            {"openssl", {"x509", "-in", good.chain, "-key", good.key, "-days", "-1", "-out", made}}));
        VERIFY_SAYS("not now", complaint(admin, {"certificate", "use", made, good.key}));
        QVERIFY(curl_trusts(authority.root()));

        write_file(admin.service_folder("hub") / "institution.pem", "damaged");
        lab_->hub().stop();
        lab_->hub().start();
        QVERIFY(!curl_trusts(authority.root()));
        VERIFY_SAYS("cannot use its institution.pem",
                    lab_->admin().call(api::GetCertificate{}).problem.value());
    }

    void a_laptop_meets_the_hub_by_its_institutions_certificate() {
        const Authority authority(lab_->folder() / "authority");
        lab_->add_person("student1", lab_->home("pc"));
        TestLab::client(lab_->home("pc")).call(api::ChangePassword{.password = "a long password"});
        const auto log_in = [&] {
            Command command = command_in(lab_->home("laptop"), "warproom", {"login", url()});
            command.environment["SSL_CERT_FILE"] = authority.root();
            const Captured run = run_and_capture(command, "student1\na long password\n");
            return run.output + run.errors;
        };
        VERIFY_SAYS("No authority", log_in());
        const auto misnamed = authority.issue("misnamed", "DNS:hub.example.edu");
        ask(lab_->admin_home(), {"certificate", "use", misnamed.chain, misnamed.key});
        VERIFY_SAYS("mismatch", log_in());
        const auto good = authority.issue("hub", "IP:127.0.0.1");
        ask(lab_->admin_home(), {"certificate", "use", good.chain, good.key});
        VERIFY_SAYS("as student1", log_in());
        ask(lab_->admin_home(), {"certificate", "remove"});
        VERIFY_SAYS("student1", ask(lab_->home("laptop"), {"status"}));
    }
};

QTEST_GUILESS_MAIN(CertificateTest)
#include "certificate_test.moc"
