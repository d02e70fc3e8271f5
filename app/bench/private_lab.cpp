#include "app/bench/private_lab.hpp"

#include "app/lab_access/embedded_services.hpp"
#include "core/failure/failure.hpp"
#include "core/home/installation.hpp"
#include "core/protocol/data_path.hpp"

#include <csignal>

namespace warproom::bench {
namespace {

using namespace std::chrono_literals;

constexpr const char* loopback = "127.0.0.1";

Path make_temporary_folder() {
    std::string name = std::filesystem::temp_directory_path() / "warproom-bench-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) {
        throw system_failure(Cause::internal, "Could not make " + name);
    }
    return name;
}

} // namespace

PrivateLab::PrivateLab() : folder_(make_temporary_folder()) {
    hub_ = start_service("hub", {});
    const SignIn sign_in = read_sign_in(Home(folder_ / "hub")).value();
    address_ = sign_in.hub;
    admin_.emplace(sign_in.hub, sign_in.token);
}

PrivateLab::~PrivateLab() {
    stop_node();
    hub_->stop(10s);
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

Process PrivateLab::start_service(const std::string& service, std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {service, "--listen", loopback, "--advertise", loopback, "--port", "0"});
    const Path log = folder_ / (service + ".log");
    Command command = command_of(service, std::move(flags));
    command.output = Redirect::pipe();
    command.errors = Redirect::file(log);
    Process process(command);
    try {
        await_ready(process, service);
    } catch (const Failure& failure) {
        throw Failure(Cause::internal, std::string("The benchmark's lab did not start. ") + failure.what() +
                                           "\n" + read_file(log).value_or(""));
    }
    return process;
}

void PrivateLab::start_node(std::vector<std::string> flags) {
    stop_node();
    flags.insert(flags.end(), {"--join", admin_->call(api::MakeJoinCode{MachineKind::server}).code});
    node_ = start_service("node", std::move(flags));
}

void PrivateLab::stop_node() {
    if (node_) {
        node_->stop(30s);
        node_.reset();
    }
}

Person PrivateLab::add_student(const std::string& login) {
    Person person = admin_->call(api::AddPerson{login, login});
    const Invitation invitation = parse_invitation(admin_->call(api::MakeSignInCode{person.id}).code);
    write_sign_in(Home(folder_ / login),
                  {address_, HubClient(address_, "").call(api::SignIn{invitation.secret}).token});
    return person;
}

Command PrivateLab::command_of(const std::string& login, std::vector<std::string> arguments) const {
    return {.program = installed_program("warproom"),
            .arguments = std::move(arguments),
            .environment = {{home_variable, (folder_ / login).string()}, {launcher_variable, std::nullopt}},
            .input = Redirect::null(),
            .parent_death_signal = SIGTERM};
}

} // namespace warproom::bench
