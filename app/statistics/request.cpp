#include "app/statistics/request.hpp"

#include "app/terminal/output.hpp"
#include "core/lab/naming.hpp"
#include "core/protocol/upkeep/routes.hpp"
#include "core/statistics/wall_clock.hpp"

#include <algorithm>
#include <charconv>

namespace warproom::statistics {
namespace {

using Words = std::vector<std::string>;

bool is_among(const std::string& word, const Words& words) {
    return std::ranges::find(words, word) != words.end();
}

Words options_of(const std::string& command) {
    const Words filters{"--json",   "--from",     "--to",   "--last",    "--course",
                        "--person", "--exercise", "--pool", "--machine", "--term"};
    const auto and_filters = [&filters](Words options) {
        options.insert(options.end(), filters.begin(), filters.end());
        return options;
    };
    const std::map<std::string, Words> commands{
        {"summary", filters},   {"graph", and_filters({"--csv", "--steps"})},
        {"list", {"--json"}},   {"token", {"--json", "--revoke"}},
        {"export", {"--json"}}, {"erase", {"--json", "--yes"}}};
    const auto found = commands.find(command);
    return found != commands.end() ? found->second : Words();
}

void take_operands(Request& request, const Words& operands) {
    if (!operands.empty()) {
        std::string name = operands.front();
        std::ranges::replace(name, '-', '_');
        request.graph = from_string<Statistic>(name);
        if (!request.graph && (name == "graph" || options_of(name).empty())) {
            throw std::invalid_argument("'warproom stats' has no graph or command '" + operands.front() +
                                        "'. 'warproom stats list' names the graphs.");
        }
        request.command = request.graph ? "graph" : name;
    }
    const bool needs_login = request.command == "export" || request.command == "erase";
    if (needs_login ? operands.size() != 2 : operands.size() > 1) {
        throw std::invalid_argument("Use 'warproom stats " + operands.front() +
                                    (needs_login ? " LOGIN'." : "' alone, with options."));
    }
    request.login = needs_login ? operands.back() : "";
}

double parse_span(const std::string& text) {
    const std::map<std::string, double> units{{"min", 60}, {"h", hour_s}, {"d", day_s}, {"w", 7 * day_s}};
    double count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    const auto unit = units.find(end + (*end == ' ' ? 1 : 0));
    if (error != std::errc() || unit == units.end() || !(count > 0)) {
        throw std::invalid_argument("--last takes a span such as 90min, 24h, 7d or 15w, not '" + text + "'.");
    }
    return count * unit->second;
}

template <class Record>
auto id_named(const Request& request, const std::string& option, const std::vector<Record>& records,
              std::string Record::* field) -> std::optional<decltype(Record::id)> {
    const auto name = request.value(option);
    if (!name) {
        return std::nullopt;
    }
    Words names;
    for (const Record& record : records) {
        if (folded(record.*field) == folded(*name)) {
            return record.id;
        }
        names.push_back(record.*field);
    }
    throw Failure(Cause::not_found,
                  "There is no " + option.substr(2) + " '" + *name + "' within your reach." +
                      (names.empty() || names.size() > 12 ? "" : " Give " + cli::join(names, " or ") + "."));
}

} // namespace

std::optional<std::string> Request::value(const std::string& option) const {
    return has(option) ? std::optional(options.at(option)) : std::nullopt;
}

int Request::count(const std::string& option, int usual, int most) const {
    const std::string text = value(option).value_or(std::to_string(usual));
    int number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || *end != '\0' || number < 1 || number > most) {
        throw std::invalid_argument(option + " takes a number from 1 to " + std::to_string(most) + ", not '" +
                                    text + "'.");
    }
    return number;
}

Request parse(const Words& words) {
    Request request;
    Words operands;
    for (auto word = words.begin(); word != words.end(); ++word) {
        const std::string name = word->substr(0, word->find('='));
        if (!word->starts_with('-')) {
            operands.push_back(*word);
        } else if (is_among(*word, {"--json", "--csv", "--revoke", "--yes"})) {
            request.options[name];
        } else if (!is_among(name, options_of("graph")) || name == "--json" || name == "--csv") {
            throw std::invalid_argument("'warproom stats' has no option '" + *word + "'.");
        } else if (name == *word && word + 1 == words.end()) {
            throw std::invalid_argument(name + " needs a value after it.");
        } else {
            request.options[name] = name == *word ? *++word : word->substr(name.size() + 1);
        }
    }
    take_operands(request, operands);
    for (const auto& [option, value] : request.options) {
        if (!is_among(option, options_of(request.command))) {
            throw std::invalid_argument(
                (request.graph ? "A graph" : "'warproom stats " + request.command + "'") + " does not take " +
                option + ".");
        }
    }
    for (const auto& [one, other] : {std::pair("--json", "--csv"), std::pair("--last", "--from")}) {
        if (request.has(one) && request.has(other)) {
            throw std::invalid_argument(std::string("Give ") + one + " or " + other + ", not both.");
        }
    }
    return request;
}

api::UseFilter filter_of(const Request& request, HubClient& hub) {
    api::Lab lab = hub.call(api::GetLab{});
    // Of a GPU server and an agent with one name, the server is meant.
    std::ranges::sort(lab.machines, {}, &Machine::kind);
    std::optional<ArchivedTerm> term;
    std::vector<Course> courses;
    if (const auto name = request.value("--term")) {
        term = term_named(hub.call(api::ListTerms{}).terms, *name);
        for (const ArchivedCourse& course : term->courses) {
            courses.push_back({course.id, term->own_name(course.name)});
        }
    } else if (request.has("--course")) {
        courses = hub.call(api::ListCourses{}).courses;
    }
    api::UseFilter filter{.course = id_named(request, "--course", courses, &Course::name),
                          .pool = id_named(request, "--pool", lab.pools, &Pool::name),
                          .machine = id_named(request, "--machine", lab.machines, &Machine::name),
                          .person = id_named(request, "--person", lab.people, &Person::login),
                          .exercise = request.value("--exercise")};
    const WallClock clock(lab.time_zone, lab.now);
    for (const auto& [option, time] : {std::pair("--from", &filter.from), std::pair("--to", &filter.to)}) {
        const auto text = request.value(option);
        *time = text ? clock.parse(*text, time == &filter.to) : std::nullopt;
        if (text && !*time) {
            throw std::invalid_argument(std::string(option) +
                                        " takes a day such as 2026-10-25, or a time such as "
                                        "'2026-10-25 14:30', not '" +
                                        *text + "'.");
        }
    }
    if (term) {
        filter.from = filter.from.value_or(term->started);
        filter.to = filter.to.value_or(term->ended);
    }
    if (const auto span = request.value("--last")) {
        filter.from = std::max(0.0, filter.to.value_or(lab.now) - parse_span(*span));
    }
    if (filter.from >= filter.to.value_or(lab.now)) {
        throw std::invalid_argument(filter.to ? "--from must come before --to."
                                              : "--from must be in the past.");
    }
    return filter;
}

} // namespace warproom::statistics
