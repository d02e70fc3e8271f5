#include "app/bench/private_lab.hpp"

#include "app/bench/loopback_link.hpp"
#include "app/lab_access/embedded_services.hpp"
#include "core/failure/failure.hpp"
#include "core/home/installation.hpp"
#include "core/protocol/data_path.hpp"

#include <csignal>
#include <fstream>

namespace warproom::bench {
namespace {

using namespace std::chrono_literals;

constexpr const char* loopback = "127.0.0.1";

} // namespace

PrivateLab::PrivateLab(const std::function<void(const Home&)>& prepare) {
    if (prepare) {
        prepare(Home(folder() / "hub"));
    }
    hub_ = start_service("hub", loopback, 0, {});
    const SignIn owner = read_sign_in(Home(folder() / "hub")).value();
    students_address_ = address_ = owner.hub;
    admin_.emplace(owner.hub, owner.token);
}

PrivateLab::~PrivateLab() {
    stop_node();
    hub_->stop(10s);
}

Process PrivateLab::start_service(const std::string& service, const char* advertised, int port,
                                  std::vector<std::string> flags) const {
    flags.insert(flags.begin(),
                 {service, "--listen", loopback, "--advertise", advertised, "--port", std::to_string(port)});
    const Path log = folder() / (service + ".log");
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

void PrivateLab::start_node(std::vector<std::string> flags, Relay* relay) {
    stop_node();
    flags.insert(flags.end(), {"--join", admin_->call(api::MakeJoinCode{MachineKind::server}).code});
    const char* host = relay != nullptr ? Relay::address : loopback;
    int port = 0;
    if (relay != nullptr) {
        port = listen_on(loopback, 0).port;
        relay->forward(port);
        relay->forward(address_.port);
    }
    node_ = start_service("node", host, port, std::move(flags));
    if (std::exchange(students_address_.host, host) != host) {
        for (const auto& [login, token] : tokens_) {
            sign_in(login);
        }
    }
}

void PrivateLab::stop_node() {
    if (node_) {
        node_->stop(30s);
        node_.reset();
    }
}

int PrivateLab::count_workers() const {
    int count = 0;
    for (const auto& process : std::filesystem::directory_iterator("/proc")) {
        std::string stat;
        std::getline(std::ifstream(process.path() / "stat"), stat);
        // After the name come the state's letter and the parent.
        const std::size_t parent = stat.rfind(") ");
        count += parent != std::string::npos && std::stoi(stat.substr(parent + 3)) == node_->id() ? 1 : 0;
    }
    return count;
}

void PrivateLab::sign_in(const std::string& login) const {
    write_sign_in(Home(folder() / login), {students_address_, tokens_.at(login)});
}

Person PrivateLab::add_student(const std::string& login) {
    Person person = admin_->call(api::AddPerson{login, login});
    const Invitation invitation = parse_invitation(admin_->call(api::MakeSignInCode{person.id}).code);
    tokens_[login] = HubClient(address_, "").call(api::SignIn{invitation.secret}).token;
    sign_in(login);
    return person;
}

Command PrivateLab::command_of(const std::string& login, std::vector<std::string> arguments) const {
    return {.program = installed_program("warproom"),
            .arguments = std::move(arguments),
            .environment = {{home_variable, (folder() / login).string()}, {launcher_variable, std::nullopt}},
            .input = Redirect::null(),
            .parent_death_signal = SIGTERM};
}

} // namespace warproom::bench
