#include "app/cli/lab/prompt.hpp"
#include "app/lab_access/signing_in.hpp"
#include "app/upkeep/commands.hpp"

namespace warproom::upkeep {
namespace {

using cli::print;

template <class Request>
typename Request::Reply ask(const Request& request) {
    const LabAccess access = cli::open_lab(asking_home());
    HubClient hub = access.client();
    hub.set_patience(password_patience); // it waits for the directory
    return hub.call(request);
}

std::string some_of(std::vector<std::string> logins) {
    if (constexpr std::size_t most = 8; logins.size() > most) {
        logins[most - 1] = std::to_string(logins.size() - most + 1) + " others";
        logins.resize(most);
    }
    return cli::join(logins);
}

void show(const api::DirectoryState& state, const Arguments& arguments) {
    if (arguments.has("--json")) {
        print(to_json(state));
        return;
    }
    if (!state.settings) {
        print("This lab uses no directory: the hub keeps everyone's password.");
        return;
    }
    const DirectorySettings& settings = *state.settings;
    print("directory    " + settings.url);
    print("base         " + settings.base);
    print("filter       " + settings.filter.value_or(usual_directory_filter));
    print("searches as  " + settings.search_as.value_or("nobody"));
    print(std::string("authorities  ") + (settings.authorities ? "those given with --ca" : "the system's"));
    if (!state.own_passwords.empty()) {
        print("These keep a password at the hub until `warproom directory adopt`: " +
              some_of(state.own_passwords) + ".");
    }
    if (!state.admins_without_password.empty()) {
        print("Admins never use the directory, and these have not yet chosen a password with `warproom "
              "password`: " +
              some_of(state.admins_without_password) + ".");
    }
}

} // namespace

void show_directory(const Arguments& arguments) {
    show(ask(api::GetDirectory{}), arguments);
}

void use_directory(const Arguments& arguments) {
    if (!arguments.has("--base")) {
        throw cli::WrongUsage("Say where people are, as in --base ou=people,dc=example,dc=edu.");
    }
    DirectorySettings settings{arguments.operands.front(), *arguments.value("--base"),
                               arguments.value("--filter"), arguments.value("--search-as")};
    if (const auto file = arguments.value("--ca")) {
        settings.authorities = read_given_file(*file);
    }
    if (settings.search_as) {
        settings.password = cli::ask_password("Password of the account that searches");
    }
    show(ask(api::SetDirectory{settings}), arguments);
    cli::say("The directory answers. See that it knows a student with `warproom directory find LOGIN`.");
}

void remove_directory(const Arguments& arguments) {
    show(ask(api::RemoveDirectory{}), arguments);
    cli::say("People who used it need a first code: see `warproom course codes`.");
}

void find_in_directory(const Arguments& arguments) {
    const api::DirectoryEntry entry = ask(api::FindInDirectory{arguments.operands.front()});
    print(arguments.has("--json") ? to_json(entry) : entry.dn);
}

void adopt_directory(const Arguments& arguments) {
    if (arguments.has("--all") == !arguments.operands.empty()) {
        throw cli::WrongUsage("Give either logins or --all.");
    }
    const api::DirectoryState before = ask(api::GetDirectory{});
    const auto& logins = arguments.has("--all") ? before.own_passwords : arguments.operands;
    show(logins.empty() ? before : ask(api::AdoptDirectory{logins}), arguments);
}

} // namespace warproom::upkeep
