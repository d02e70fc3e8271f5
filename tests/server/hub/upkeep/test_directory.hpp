#pragma once

#include "authority.hpp"
#include "core/protocol/upkeep/routes.hpp"
#include "loopback_listener.hpp"

#include <csignal>

namespace warproom {

/// A real slapd in a folder of its own, on loopback. Only `cn=reader` may search it, and only in TLS. Like
/// Active Directory, it lets a bind with an empty password succeed.
class TestDirectory {
public:
    static constexpr const char* program = "/usr/sbin/slapd";
    static constexpr const char* base = "dc=example,dc=edu";
    static constexpr const char* reader = "cn=reader,dc=example,dc=edu";

    static bool is_installed() { return exists(Path(program)); }
    static std::string password_of(const std::string& name) { return "university-" + name; }

    explicit TestDirectory(const Path& folder, const std::string& hosts = "IP:127.0.0.1")
        : folder_(folder), authority_(folder / "authority") {
        const Authority::Issued issued = authority_.issue("directory", hosts);
        write_file(folder / "slapd.conf",
                   "include /etc/ldap/schema/core.schema\ninclude /etc/ldap/schema/cosine.schema\n"
                   "modulepath /usr/lib/ldap\nmoduleload back_mdb\nallow bind_anon_dn\nsecurity tls=1\n"
                   "pidfile " +
                       (folder / "pid").string() + "\nargsfile " + (folder / "arguments").string() +
                       "\nTLSCertificateFile " + issued.chain + "\nTLSCertificateKeyFile " + issued.key +
                       "\ndatabase mdb\nsuffix " + base + "\ndirectory " +
                       make_private_folder(folder / "data").string() +
                       "\naccess to attrs=userPassword by anonymous auth\naccess to * by dn=" + reader +
                       " read\n");
        std::string entries = std::string("dn: ") + base + "\nobjectClass: domain\ndc: example\n\n";
        for (const char* name :
             {"reader", "student1", "student2", "student3", "teacher1", "admin1", "twin-a", "twin-b"}) {
            const std::string login = std::string_view(name).starts_with("twin") ? "twin" : name;
            entries += std::string("dn: cn=") + name + "," + base +
                       "\nobjectClass: person\nobjectClass: uidObject\ncn: " + name +
                       "\nsn: -\nuid: " + login + "\nuserPassword: " + password_of(login) + "\n\n";
        }
        output_of(run_and_capture({program, {"-T", "add", "-f", folder / "slapd.conf"}}, entries));

        const Descriptor one(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
        const Descriptor other(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
        url = "ldaps://127.0.0.1:" + std::to_string(listen_on_loopback(one.get()));
        start_tls_url = "ldap://127.0.0.1:" + std::to_string(listen_on_loopback(other.get()));
    }

    void start() {
        remove(folder_ / "log");
        process_.emplace(Command{
            .program = program,
            .arguments = {"-f", folder_ / "slapd.conf", "-h", url + " " + start_tls_url, "-d", "stats"},
            .output = Redirect::file(folder_ / "log"),
            .errors_join_output = true,
            .parent_death_signal = SIGKILL});
        if (!eventually(
                [this] { return mentions(log(), "slapd starting") || mentions(log(), "slapd stopped"); }) ||
            mentions(log(), "slapd stopped")) {
            throw Failure(Cause::internal, "slapd did not start: " + log());
        }
        // It says so just before it listens.
        const std::string port = url.substr(url.rfind(':') + 1);
        eventually([&] { return !run_and_capture({"ss", {"-Hltn", "sport", "=", port}}).output.empty(); });
    }
    void stop() { process_.reset(); }
    Process& process() { return process_.value(); }
    std::string log() const { return read_file(folder_ / "log").value_or(""); }

    std::string authority_file() const { return authority_.root(); }
    DirectorySettings settings() const {
        return {url, base, std::nullopt, reader, password_of("reader"), read_file(authority_file())};
    }

    std::string url;
    std::string start_tls_url;

private:
    Path folder_;
    Authority authority_;
    std::optional<Process> process_;
};

} // namespace warproom
