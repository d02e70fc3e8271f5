#include "app/exercise/commands.hpp"
#include "app/terminal/output.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>

namespace warproom::exercise {
namespace {

using Words = std::vector<std::string>;

constexpr int wrong_usage = 2;

constexpr const char* exercise_help = R"(Do exercises, write them and release them
Usage: warproom exercise COMMAND [OPTIONS]

For students:
  list                   List your exercises, deadlines and marks
  get ID [DIR]           Put one in a folder, with the work that you have saved; no work is overwritten
  check [DIR]            Run its visible tests, and save; exits with 0 only if all pass
  save [DIR]             Save your work to the hub, for another PC
  submit [DIR]           Hand it in, and wait for the marks unless --no-wait is given
  results [ID|DIR]       Show your attempts, and the tests of the last one or of --attempt N

For instructors:
  new DIR                Make an exercise to start from
  record [DIR]           Make what the reference prints the tests' expected output
  verify [DIR]           Prove that the reference passes every test, and the starter does not
  release DIR|ID         Verify it and give it to a course; with a released ID, only change its terms
  releases               List what is released
  extend ID LOGIN TIME   Move one student's deadline, and with --opens their start; 'none' undoes it
  withdraw ID            Take it from the course, or from each --section; work and marks stay

Options:
  --json                 Print one JSON object
  --course NAME          Which course, if there are several
  --device auto|gpu|cpu  Where tests run; auto, the default, prefers a GPU
  --explain              Run check's or verify's tests under 'warproom run --check'
  --test NAME            Have check run that test alone
  --events               Have check print a line of JSON for each thing that happens
  --against EXERCISE     Have check use all the tests of that instructor's folder, hidden ones too
  --bundled              Have list or get use the installed course, and no hub
  --original, --attempt N, --revision N
                         Have get put the starter, or what you handed in or saved, in a new folder

Terms of a release. A TIME is '2027-02-05 17:00' by the lab's clock, a date, 'now' or 'none':
  --section NAME         For that section alone; may be repeated. --everyone is for all the others
  --opens TIME, --due TIME, --closes TIME
  --late-penalty PERCENT Taken off for each day late, or part of one
  --exam PC|ROOM,...     Only at these PCs, with other work hidden until it closes)";

constexpr const char* marks_help = R"(See, change and export the marks of exercises
Usage: warproom marks COMMAND [OPTIONS]

  show [ID]                  Show students by tests, and the commonest errors
  open ID LOGIN [DIR]        Show the attempt that counts, or --attempt N, and put its files in DIR
  remark ID [LOGIN]          Mark every attempt again
  override ID LOGIN POINTS   Set a mark, with --comment TEXT for the student; 'none' undoes it
  export [ID]                Print the marks as CSV
  columns GRADEBOOK          List the columns that export could fill in

Options:
  --json                     Print one JSON object
  --course NAME              Which course, if there are several
  --term NAME                Of that archived term, not of this one
  --output FILE              Where export writes
  --into GRADEBOOK           Have export fill in a copy of this file from Moodle, Canvas or Blackboard
  --column HEADING           Which of its columns; a part of the heading is enough
  --out-of POINTS            What that column is worth, if the file does not say)";

struct Form {
    std::string usage; ///< its name, then its operands, of which those in brackets may be left out
    bool (*carry_out)(const Options&);
    Words options; ///< beside --json

    std::string name() const { return usage.substr(0, usage.find(' ')); }
};

struct Family {
    std::string command;
    const char* help;
    std::vector<Form> forms; ///< the first is the default
};

Family family_of(bool is_marks) {
    const auto chosen = [](Words options) {
        options.insert(options.end(), {"--course", "--release"});
        return options;
    };
    if (is_marks) {
        return {
            "warproom marks",
            marks_help,
            {{"show [ID]", show_marks, chosen({"--term"})},
             {"open ID LOGIN [DIR]", open_submission, chosen({"--term", "--attempt"})},
             {"remark ID [LOGIN]", mark_again, chosen({"--term"})},
             {"override ID LOGIN POINTS", override_mark, chosen({"--term", "--comment"})},
             {"export [ID]", export_marks, chosen({"--term", "--output", "--into", "--column", "--out-of"})},
             {"columns GRADEBOOK", list_columns}}};
    }
    return {
        "warproom exercise",
        exercise_help,
        {{"list", list_exercises, {"--bundled"}},
         {"get ID [DIR]", get_exercise, chosen({"--bundled", "--original", "--attempt", "--revision"})},
         {"check [DIR]", check_work, chosen({"--device", "--explain", "--against", "--test", "--events"})},
         {"save [DIR]", save_work, chosen({})},
         {"submit [DIR]", submit_work, chosen({"--no-wait"})},
         {"results [ID|DIR]", show_results, chosen({"--attempt"})},
         {"new DIR", new_exercise},
         {"record [DIR]", record_answers, {"--device"}},
         {"verify [DIR]", verify_exercise, {"--device", "--explain"}},
         {"release DIR|ID", release_exercise,
          chosen({"--device", "--section", "--everyone", "--opens", "--due", "--closes", "--late-penalty",
                  "--exam"})},
         {"releases", list_releases, {"--course"}},
         {"extend ID LOGIN TIME", extend_deadline, chosen({"--opens"})},
         {"withdraw ID", withdraw_release, chosen({"--section"})}}};
}

bool is_switch(const std::string& name) {
    return std::ranges::count(
               Words{"--json", "--explain", "--events", "--bundled", "--original", "--no-wait", "--everyone"},
               name) > 0;
}

/// Throws std::invalid_argument, as does `form_for`.
Options parse(const Family& family, const Words& words) {
    Options options;
    for (auto word = words.begin(); word != words.end(); ++word) {
        const std::string name = word->substr(0, word->find('='));
        const auto takes_it = [&](const Form& form) { return std::ranges::count(form.options, name) > 0; };
        if (word->empty()) {
            throw std::invalid_argument("One of the arguments is empty.");
        }
        if (!word->starts_with('-')) {
            options.operands.push_back(*word);
        } else if (*word == "--json") {
            options.json = true;
        } else if (std::ranges::none_of(family.forms, takes_it) || (is_switch(name) && name != *word)) {
            throw std::invalid_argument("'" + family.command + "' has no option '" + *word + "'.");
        } else if (is_switch(name)) {
            options.given.emplace(name, "");
        } else if (name == *word ? word + 1 == words.end() || word[1].empty() : *word == name + "=") {
            throw std::invalid_argument(name + " needs a value after it.");
        } else if (name == *word) {
            options.given.emplace(name, *++word);
        } else {
            options.given.emplace(name, word->substr(name.size() + 1));
        }
    }
    options.run.explain = options.has("--explain");
    const std::string device = options.text("--device").value_or("auto");
    if (!from_string<DevicePreference>(device)) {
        throw std::invalid_argument("--device takes " + list_choices<DevicePreference>() + ", not '" +
                                    device + "'.");
    }
    options.run.device = *from_string<DevicePreference>(device);
    return options;
}

/// Takes the command's name off the operands.
const Form& form_for(const Family& family, Options& options) {
    const std::string name = options.operand(0).value_or(family.forms.front().name());
    const auto form = std::ranges::find(family.forms, name, &Form::name);
    if (form == family.forms.end()) {
        Words names;
        std::ranges::transform(family.forms, std::back_inserter(names), &Form::name);
        throw std::invalid_argument("'" + family.command + "' has no command '" + name + "'. It has " +
                                    cli::join(names) + ".");
    }
    options.operands.erase(options.operands.begin(), options.operands.begin() + (options.operand(0) ? 1 : 0));
    const auto most = std::ranges::count(form->usage, ' ');
    if (std::ssize(options.operands) > most ||
        std::ssize(options.operands) < most - std::ranges::count(form->usage, '[')) {
        throw std::invalid_argument("Use '" + family.command + " " + form->usage + "'.");
    }
    for (const auto& [option, value] : options.given) {
        if (std::ranges::count(form->options, option) == 0) {
            throw std::invalid_argument("'" + family.command + " " + form->name() + "' does not take " +
                                        option + ".");
        }
    }
    return *form;
}

bool carry_out(const Family& family, const Words& words) {
    if (std::ranges::count(words, "--help") + std::ranges::count(words, "-h") > 0) {
        cli::print(family.help);
        return true;
    }
    Options options = parse(family, words);
    const Form& form = form_for(family, options);
    return form.carry_out(options);
}

} // namespace

std::vector<std::string> Options::all(const std::string& name) const {
    Words values;
    for (auto [entry, end] = given.equal_range(name); entry != end; ++entry) {
        values.push_back(entry->second);
    }
    return values;
}

std::optional<std::string> Options::text(const std::string& name) const {
    return has(name) ? std::optional(all(name).back()) : std::nullopt;
}

std::optional<double> Options::number(const std::string& name) const {
    return has(name) ? std::optional(typed_number(*text(name), name)) : std::nullopt;
}

std::optional<int> Options::whole_number(const std::string& name) const {
    const auto value = number(name);
    if (value && *value != std::floor(*value)) {
        throw std::invalid_argument(name + " must be a whole number, not '" + *text(name) + "'.");
    }
    return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

std::optional<std::string> Options::operand(std::size_t index) const {
    return index < operands.size() ? std::optional(operands[index]) : std::nullopt;
}

double typed_number(std::string text, const std::string& what) {
    const std::string typed = text;
    std::ranges::replace(text, ',', '.');
    const char* last = text.data() + text.size() - (what == "--late-penalty" && text.ends_with('%') ? 1 : 0);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), last, value);
    if (error != std::errc() || end != last || !std::isfinite(value) || value < 0 || value > 1e9) {
        throw std::invalid_argument(what + " must be a number, 0 or more, not '" + typed + "'.");
    }
    return value;
}

} // namespace warproom::exercise

int main(int argc, char** argv) {
    using namespace warproom;
    const bool is_marks = argc > 1 && std::string_view(argv[1]) == "marks";
    try {
        const bool succeeded =
            exercise::carry_out(exercise::family_of(is_marks), {argv + (is_marks ? 2 : 1), argv + argc});
        if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
            throw system_failure(Cause::internal, "Could not write the results");
        }
        return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::invalid_argument& mistake) {
        cli::say(std::string(mistake.what()) + " See 'warproom " + (is_marks ? "marks" : "exercise") +
                 " --help'.");
        return exercise::wrong_usage;
    } catch (const std::filesystem::filesystem_error& error) {
        cli::say("Could not use " + error.path1().string() + ": " + error.code().message() + ".");
    } catch (const std::exception& failure) {
        cli::say(failure.what());
    }
    return EXIT_FAILURE;
}
