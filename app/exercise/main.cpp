#include "app/exercise/commands.hpp"
#include "app/terminal/output.hpp"

#include <algorithm>
#include <cstdio>

namespace warproom::exercise {
namespace {

using Words = std::vector<std::string>;

constexpr int wrong_usage = 2;

constexpr const char* help = R"(Do exercises, and write them
Usage: warproom exercise COMMAND [OPTIONS]

For students:
  list                   List the exercises
  get ID [DIR]           Put one in a folder; no file that is there is changed
  check [DIR]            Run its visible tests; exits with 0 only if all pass

For instructors:
  new DIR                Make an exercise to start from
  record [DIR]           Make what the reference prints the tests' expected output
  verify [DIR]           Prove that the reference passes every test, and the starter does not

Options:
  --json                 Print one JSON object
  --device auto|gpu|cpu  Where check, record and verify run; auto, the default, prefers a GPU
  --explain              Run check's or verify's tests under 'warproom run --check'
  --against EXERCISE     Have check use all the tests of that instructor's folder, hidden ones too)";

struct Form {
    std::string name;
    std::size_t least_operands;
    std::size_t most_operands;
    std::string usage;
    Words options; ///< beside --json
};

/// Throws std::invalid_argument, as does `parse`.
Form form_of(const std::string& name) {
    const Form forms[]{{"list", 0, 0, "list"},
                       {"get", 1, 2, "get ID [DIR]"},
                       {"check", 0, 1, "check [DIR]", {"--device", "--explain", "--against"}},
                       {"new", 1, 1, "new DIR"},
                       {"record", 0, 1, "record [DIR]", {"--device"}},
                       {"verify", 0, 1, "verify [DIR]", {"--device", "--explain"}}};
    Words names;
    for (const Form& form : forms) {
        if (form.name == name) {
            return form;
        }
        names.push_back(form.name);
    }
    throw std::invalid_argument("'warproom exercise' has no command '" + name + "'. It has " +
                                cli::join(names) + ".");
}

struct Request {
    std::string command;
    Words operands;
    Options options;
};

Request parse(const Words& words) {
    Request request;
    Words options_used;
    for (auto word = words.begin(); word != words.end(); ++word) {
        const std::string name = word->substr(0, word->find('='));
        const auto value = [&] {
            if (name == *word && word + 1 == words.end()) {
                throw std::invalid_argument(name + " needs a value after it.");
            }
            return name == *word ? *++word : word->substr(name.size() + 1);
        };
        if (word->empty()) {
            throw std::invalid_argument("One of the arguments is empty.");
        }
        if (!word->starts_with('-')) {
            request.operands.push_back(*word);
        } else if (*word == "--json") {
            request.options.json = true;
        } else if (*word == "--explain") {
            options_used.push_back(name);
            request.options.run.explain = true;
        } else if (name == "--against") {
            options_used.push_back(name);
            request.options.against = value();
        } else if (name == "--device") {
            options_used.push_back(name);
            const std::string given = value();
            const auto device = from_string<DevicePreference>(given);
            if (!device) {
                throw std::invalid_argument("--device takes " + list_choices<DevicePreference>() + ", not '" +
                                            given + "'.");
            }
            request.options.run.device = *device;
        } else {
            throw std::invalid_argument("'warproom exercise' has no option '" + *word + "'.");
        }
    }
    const Form form = form_of(request.operands.empty() ? "list" : request.operands.front());
    request.command = form.name;
    request.operands.erase(request.operands.begin(),
                           request.operands.begin() + (request.operands.empty() ? 0 : 1));
    if (request.operands.size() < form.least_operands || request.operands.size() > form.most_operands) {
        throw std::invalid_argument("Use 'warproom exercise " + form.usage + "'.");
    }
    for (const std::string& option : options_used) {
        if (std::ranges::count(form.options, option) == 0) {
            throw std::invalid_argument("'warproom exercise " + form.name + "' does not take " + option +
                                        ".");
        }
    }
    return request;
}

bool carry_out(const Words& words) {
    if (std::ranges::count(words, "--help") + std::ranges::count(words, "-h") > 0) {
        cli::print(help);
        return true;
    }
    const auto [command, operands, options] = parse(words);
    const Path folder = operands.empty() ? "." : operands.back();
    if (command == "check") {
        return check_work(folder, options);
    }
    if (command == "verify") {
        return verify_exercise(folder, options);
    }
    if (command == "list") {
        list_exercises(BundledCourse(), options);
    } else if (command == "get") {
        get_exercise(BundledCourse(), operands.front(),
                     operands.size() > 1 ? std::optional(folder) : std::nullopt, options);
    } else if (command == "new") {
        new_exercise(folder, options);
    } else {
        record_answers(folder, options);
    }
    return true;
}

} // namespace
} // namespace warproom::exercise

int main(int argc, char** argv) {
    using namespace warproom;
    try {
        const bool succeeded = exercise::carry_out({argv + 1, argv + argc});
        if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
            throw system_failure(Cause::internal, "Could not write the results");
        }
        return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::invalid_argument& mistake) {
        cli::say(std::string(mistake.what()) + " See 'warproom exercise --help'.");
        return exercise::wrong_usage;
    } catch (const std::filesystem::filesystem_error& error) {
        cli::say("Could not read " + error.path1().string() + ": " + error.code().message() + ".");
    } catch (const std::exception& failure) {
        cli::say(failure.what());
    }
    return EXIT_FAILURE;
}
