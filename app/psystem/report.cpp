#include "app/psystem/report.hpp"

#include <algorithm>
#include <charconv>

namespace warproom::psystem {
namespace {

/// What the membranes of sat_model say when it has halted.
struct Solutions {
    std::uint64_t count = 0;
    std::vector<int> example; ///< a literal for each variable
};

bool holds(const System& system, const Multiset& objects, const std::string& name) {
    return std::ranges::any_of(objects,
                               [&](const Entry& entry) { return system.objects[entry.object] == name; });
}

/// Empty until it has halted, and unless the environment holds exactly one of the two.
std::optional<bool> answer(const Report& report) {
    const Progress& progress = report.engine.progress();
    const auto has = [&](const char* name) { return holds(report.model.system, progress.environment, name); };
    const bool yes = has("Yes") || has("yes");
    const bool no = has("No") || has("no");
    return progress.halted && yes != no ? std::optional(yes) : std::nullopt;
}

Solutions find_solutions(const Report& report) {
    Solutions solutions;
    for (const Group& group : report.engine.census().groups) {
        if (group.charge == Charge::positive) {
            // The model of a formula with no variables has one all the same.
            solutions.count = *report.model.variables == 0 ? 1 : group.membranes;
            const Multiset objects = report.engine.membranes(group.first, 1).front().objects;
            for (int variable = 1; variable <= *report.model.variables; ++variable) {
                const bool is_true =
                    holds(report.model.system, objects, "t{" + std::to_string(variable) + "}");
                solutions.example.push_back(is_true ? variable : -variable);
            }
        }
    }
    return solutions;
}

/// Names need no escaping: they are letters, digits, signs, braces and commas.
cli::JsonObject multiset_json(const System& system, const Multiset& objects) {
    cli::JsonObject json;
    for (const auto& [object, count] : in_reading_order(system, objects)) {
        json.add(system.objects[object], count);
    }
    return json;
}

void add_census(cli::JsonObject& json, const System& system, Engine& engine) {
    const Census census = engine.census();
    std::vector<cli::JsonObject> groups;
    groups.reserve(census.groups.size());
    for (const Group& group : census.groups) {
        groups.push_back(
            cli::JsonObject()
                .add("label", system.labels[group.label])
                .add("charge", charge_sign(group.charge))
                .add("membranes", group.membranes)
                .add("example", multiset_text(system, engine.membranes(group.first, 1).front().objects)));
    }
    constexpr double exact = 0x1p63;
    census.objects < exact ? json.add("objects", static_cast<std::uint64_t>(census.objects))
                           : json.add("objects", census.objects);
    json.add("groups", groups);
}

void print_membranes(const System& system, const std::vector<Membrane>& membranes) {
    std::vector<std::vector<Position>> children(membranes.size());
    for (Position position = 1; position < membranes.size(); ++position) {
        children[membranes[position].parent].push_back(position);
    }
    const auto print = [&](const auto& again, Position position, const std::string& indent) -> void {
        const Membrane& membrane = membranes[position];
        cli::print(indent + charge_sign(membrane.charge) + "[" + multiset_text(system, membrane.objects) +
                   "]'" + system.labels[membrane.label]);
        for (const Position child : children[position]) {
            again(again, child, indent + "    ");
        }
    };
    print(print, 0, "");
}

} // namespace

std::string counted(std::uint64_t number, const std::string& noun) {
    return with_commas(number) + " " + noun + (number == 1 ? "" : "s");
}

std::string milliseconds(double seconds) {
    char digits[32];
    const int decimals = seconds < 0.01 ? 2 : seconds < 0.1 ? 1 : 0;
    return std::string(digits, std::to_chars(digits, std::end(digits), seconds * 1e3,
                                             std::chars_format::fixed, decimals)
                                   .ptr) +
           " ms";
}

std::string Report::json(bool with_census) const {
    const System& system = model.system;
    const Progress& progress = engine.progress();
    cli::JsonObject json;
    json.add("halted", progress.halted)
        .add("steps", progress.steps)
        .add("membranes", progress.membranes)
        .add("environment", multiset_json(system, progress.environment))
        .add(model.variables ? "satisfiable" : "answer", answer(*this));
    if (model.variables && progress.halted) {
        const Solutions solutions = find_solutions(*this);
        json.add("solutions", solutions.count)
            .add("assignment", solutions.count > 0 ? std::optional(solutions.example) : std::nullopt);
    }
    json.add("device", device)
        .add("read_s", model.read_s)
        .add("set_up_s", set_up_s)
        .add("simulation_s", simulation_s);
    if (with_census) {
        add_census(json, system, engine);
    }
    if (shown > 0) {
        std::vector<cli::JsonObject> line;
        for (const Membrane& membrane : engine.membranes(0, shown)) {
            line.push_back(cli::JsonObject()
                               .add("parent", line.empty() ? std::nullopt : std::optional(membrane.parent))
                               .add("label", system.labels[membrane.label])
                               .add("charge", charge_sign(membrane.charge))
                               .add("objects", multiset_text(system, membrane.objects)));
        }
        json.add("shown", line);
    }
    return json.text();
}

void Report::print() const {
    const Progress& progress = engine.progress();
    if (shown > 0) {
        print_membranes(model.system, engine.membranes(0, shown));
    }
    cli::print((progress.halted ? "Halted after " : "Stopped after ") + counted(progress.steps, "step") +
               ", with " + counted(progress.membranes, "membrane") + ".");
    cli::print("Environment: " + multiset_text(model.system, progress.environment));
    const std::optional<bool> is_yes = answer(*this);
    if (is_yes && !model.variables) {
        cli::print(*is_yes ? "Answer: yes" : "Answer: no");
    } else if (is_yes == false) {
        cli::print("Unsatisfiable.");
    } else if (is_yes == true) {
        const Solutions solutions = find_solutions(*this);
        std::string literals;
        for (const int literal : solutions.example) {
            literals += " " + std::to_string(literal);
        }
        cli::print("Satisfiable, with " + counted(solutions.count, "solution") +
                   (literals.empty() ? "." : ". The first:" + literals));
    }
    std::fflush(stdout);
    cli::say("reading took " + milliseconds(model.read_s) + ", setting up " + milliseconds(set_up_s) +
             " and simulating " + milliseconds(simulation_s));
}

} // namespace warproom::psystem
