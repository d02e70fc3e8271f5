#include "app/cli/words.hpp"
#include "app/upkeep/commands.hpp"
#include "core/home/services.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>

namespace warproom::upkeep {
namespace {

using cli::WrongUsage;

constexpr const char* backup_help = R"(Save the hub's database, submissions and keys in one file
Usage: warproom backup FILE [--json]

For an admin, on any machine, while the lab is in use. If FILE is a folder, the backup gets a dated name in it.
It holds the hub's keys and everybody's work, so keep it private.

Options:
  --json              Print one JSON object)";

constexpr const char* restore_help = R"(Make this machine's hub the one in a backup
Usage: warproom restore FILE [--json]

Stop the hub first. What it had is set aside, not deleted. For a hub that runs as a service, use sudo.

Options:
  --json              Print one JSON object)";

constexpr const char* term_help = R"(Archive a term and start the next
Usage: warproom term COMMAND [OPTIONS]

Commands:
  list                List the archived terms
  archive NAME        End this term under that name; marks and statistics stay readable
  recall LOGIN        Let a student of an archived term sign in again

Options:
  --keep COURSE       Have archive carry this course on; may be repeated
  --dry-run           Have archive only say what it would do
  --yes               Have archive do it
  --json              Print one JSON object

'warproom marks' and 'warproom stats' read an archived term with --term NAME.)";

constexpr const char* certificate_help = R"(See and replace the hub's certificates
Usage: warproom certificate COMMAND [OPTIONS]

Commands:
  show                Show them, and when they expire
  use CHAIN [KEY]     Serve your institution's certificate, or its renewal, from files in PEM
  remove              Stop serving the institution's
  renew               Sign a new certificate of the hub's own

Options:
  --name HOST         A name or address that renew puts in it; may be repeated
  --days N            How long the renewed one lasts (default: for ever)
  --json              Print one JSON object

Each takes effect at once, and no machine or person has to enrol again.)";

constexpr const char* directory_help =
    R"(Let people sign in with their password in the university's LDAP directory
Usage: warproom directory COMMAND [OPTIONS]

Commands:
  show                Show the directory, and who does not use it
  use URL             Try ldaps://HOST, or ldap://HOST with StartTLS, and use it if it answers
  find LOGIN          Look for that login's entry
  adopt [LOGIN...]    Drop these people's passwords at the hub, or with --all those of all but admins
  remove              Stop using the directory

Options:
  --base DN           Where people are, such as ou=people,dc=example,dc=edu
  --filter FILTER     Which entry is a login's (default: '(uid={login})')
  --search-as DN      The account that searches; its password is read from stdin (default: none)
  --ca FILE           The authority of its certificate, in PEM (default: the system's)
  --all               Have adopt take everyone but admins
  --json              Print one JSON object)";

struct Form {
    std::string_view command;
    std::string_view usage; ///< its word, if it has one, and its operands; those in brackets may be left out
    void (*carry_out)(const Arguments&);
    std::vector<std::string> options{};
    std::vector<std::string> switches{};

    std::string_view word() const {
        return std::isupper(usage.front()) ? "" : usage.substr(0, usage.find(' '));
    }
    std::string text() const { return "warproom " + std::string(command) + " " + std::string(usage); }
};

/// A command's first is its default.
std::vector<Form> forms() {
    return {{"backup", "FILE", back_up},
            {"restore", "FILE", restore},
            {"term", "list", list_terms},
            {"term", "archive NAME", archive_term, {"--keep"}, {"--dry-run", "--yes"}},
            {"term", "recall LOGIN", recall_student},
            {"certificate", "show", show_certificate},
            {"certificate", "use CHAIN [KEY]", use_certificate},
            {"certificate", "remove", remove_certificate},
            {"certificate", "renew", renew_certificate, {"--name", "--days"}},
            {"directory", "show", show_directory},
            {"directory", "use URL", use_directory, {"--base", "--filter", "--search-as", "--ca"}},
            {"directory", "find LOGIN", find_in_directory},
            {"directory", "adopt [LOGIN...]", adopt_directory, {}, {"--all"}},
            {"directory", "remove", remove_directory}};
}

Form choose_form(const std::string& command, cli::Words& words) {
    for (const Form& form : forms()) {
        if (form.command == command && (form.word().empty() || words.take_flag(form.word()) ||
                                        words.empty() || words.peek().starts_with('-'))) {
            return form;
        }
    }
    throw WrongUsage("'warproom " + command + "' has no command '" + words.peek() + "'. See its --help.");
}

Arguments parse(const Form& form, cli::Words words) {
    Arguments arguments;
    while (!words.empty()) {
        const std::string name = words.peek().substr(0, words.peek().find('='));
        if (!words.peek().starts_with('-')) {
            arguments.operands.push_back(words.take());
        } else if (std::ranges::count(form.options, name) > 0) {
            arguments.options.emplace(name, words.take_option(name).value());
        } else if (words.peek() == "--json" || std::ranges::count(form.switches, words.peek()) > 0) {
            arguments.options.emplace(words.take(), "");
        } else {
            throw WrongUsage("'" + form.text() + "' has no option '" + words.peek() + "'. See its --help.");
        }
    }
    const auto most = std::ranges::count(form.usage, ' ') + (form.word().empty() ? 1 : 0);
    const auto given = std::ssize(arguments.operands);
    if (given < most - std::ranges::count(form.usage, '[') ||
        (given > most && !form.usage.ends_with("...]")) || std::ranges::count(arguments.operands, "") > 0) {
        throw WrongUsage("Use '" + form.text() + "', with quotes around anything that has a space.");
    }
    return arguments;
}

void carry_out(const std::vector<std::string>& given) {
    const std::map<std::string, const char*> helps{{"backup", backup_help},
                                                   {"restore", restore_help},
                                                   {"term", term_help},
                                                   {"certificate", certificate_help},
                                                   {"directory", directory_help}};
    if (given.empty() || !helps.contains(given.front())) {
        throw WrongUsage("Use 'warproom backup', 'restore', 'term', 'certificate' or 'directory'.");
    }
    cli::Words words(given);
    const std::string command = words.take();
    if (std::ranges::count(given, "--help") + std::ranges::count(given, "-h") > 0) {
        cli::print(helps.at(command));
        return;
    }
    const Form form = choose_form(command, words);
    form.carry_out(parse(form, words));
}

} // namespace

std::vector<std::string> Arguments::all(const std::string& option) const {
    std::vector<std::string> values;
    for (auto [at, end] = options.equal_range(option); at != end; ++at) {
        values.push_back(at->second);
    }
    return values;
}

std::optional<std::string> Arguments::value(const std::string& option) const {
    return has(option) ? std::optional(all(option).back()) : std::nullopt;
}

Home asking_home() {
    const Home own = Home::current();
    return ::geteuid() == 0 && !read_sign_in(own) ? system_hub_home().value_or(own) : own;
}

std::string day_of(Timestamp time, const char* form) {
    const auto seconds = static_cast<std::time_t>(time);
    std::tm parts{};
    char text[64];
    return {text, std::strftime(text, sizeof text, form, ::localtime_r(&seconds, &parts))};
}

std::string counted(std::int64_t count, const std::string& one, const std::string& many) {
    return std::to_string(count) + " " + (count == 1 ? one : many.empty() ? one + "s" : many);
}

std::string read_given_file(const std::string& file) {
    if (auto content = read_file(file)) {
        return std::move(*content);
    }
    throw Failure(Cause::not_found, "There is no file " + file + ". Check its name.");
}

} // namespace warproom::upkeep

int main(int argc, char** argv) {
    using namespace warproom::cli;
    std::signal(SIGXFSZ, SIG_IGN); // so that a draft which cannot grow is cleared away
    try {
        warproom::upkeep::carry_out({argv + 1, argv + argc});
        return exit_success;
    } catch (const WrongUsage& mistake) {
        say(mistake.what());
        return exit_wrong_usage;
    } catch (const std::exception& failure) {
        say(failure.what());
        return exit_failure;
    }
}
