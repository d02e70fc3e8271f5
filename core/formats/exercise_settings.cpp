#include "core/formats/exercise_settings.hpp"

#include "core/failure/guarded_toml.hpp"
#include "core/formats/unicode.hpp"
#include "core/lab/language.hpp"
#include "core/lab/naming.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <sstream>

namespace warproom {
namespace {

using Words = std::vector<std::string>;

Words exercise_keys() {
    return {"id", "title", "sources", "flags", "tolerance", "time_limit", "test"};
}

Words test_keys() {
    return {"name",      "hidden", "arguments",  "input",    "expected",
            "tolerance", "points", "time_limit", "time_goal"};
}

/// One table of the file. Every refusal names a line and a key.
class Section {
public:
    Section(const toml::table& table, const std::string& file, std::string name, const Words& keys)
        : table_(table), file_(file), name_(std::move(name)) {
        for (const auto& [key, value] : table) {
            if (std::ranges::find(keys, key.str()) == keys.end()) {
                throw mistake_at(file, key.source().begin.line,
                                 name_ + " has no key " + quote_text(key.str()) + ". " + advice(key, keys));
            }
        }
    }

    /// 0 if the key is not there.
    std::size_t line(const std::string& key) const {
        const toml::node* value = table_.get(key);
        return value != nullptr ? value->source().begin.line : 0;
    }

    Failure wrong(const std::string& key, const std::string& rest) const {
        return mistake_at(file_, line(key), "'" + key + "' " + rest + ".");
    }

    void require(const std::string& key, const std::string& example) const {
        if (line(key) == 0) {
            throw mistake_at(file_, std::max<std::size_t>(table_.source().begin.line, 1),
                             name_ + " lacks the key '" + key + "'. Add a line such as: " + example);
        }
    }

    std::string text(const std::string& key) const {
        if (line(key) != 0 && !table_[key].is_string()) {
            throw wrong(key, "must be text in quotes");
        }
        return table_[key].value_or(std::string());
    }

    /// Such a name is safe as a file's.
    std::string name(const std::string& key) const {
        std::string value = text(key);
        if (value.empty() || value.size() > 64 || value.starts_with('-') ||
            value.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos) {
            throw wrong(key, "must be 1 to 64 small letters, digits, '-' and '_', as in \"vector-add\"");
        }
        return value;
    }

    bool is_true(const std::string& key) const {
        if (line(key) != 0 && !table_[key].is_boolean()) {
            throw wrong(key, "must be true or false, without quotes");
        }
        return table_[key].value_or(false);
    }

    std::optional<double> number(const std::string& key, int least, int most) const {
        const auto value = table_[key].is_number() ? table_[key].value<double>() : std::nullopt;
        if (line(key) != 0 && (!value || std::isnan(*value) || *value < least || *value > most)) {
            throw wrong(key, "must be a number from " + std::to_string(least) + " to " +
                                 std::to_string(most) + ", without quotes");
        }
        return value;
    }

    /// A list, or one text that is cut at its spaces.
    Words words(const std::string& key) const {
        Words words;
        if (const toml::array* list = table_[key].as_array()) {
            for (const toml::node& element : *list) {
                if (const auto whole = element.value_exact<std::int64_t>()) {
                    words.push_back(std::to_string(*whole));
                } else if (element.is_string()) {
                    words.push_back(element.value_or(std::string()));
                } else {
                    throw wrong(key, "must have each of its words in quotes");
                }
            }
        } else if (line(key) != 0 && !table_[key].is_string()) {
            throw wrong(key, R"(must be words in quotes, as "a b" or ["a", "b"])");
        } else if (text(key).find_first_of("\"'") != std::string::npos) {
            throw wrong(key, R"(is cut at every space, and quotes do not join words. Write ["a b", "c"])");
        } else {
            std::istringstream stream(text(key));
            for (std::string word; stream >> word;) {
                words.push_back(word);
            }
        }
        if (std::ranges::any_of(words, [](auto& word) { return word.find('\0') != std::string::npos; })) {
            throw wrong(key, "cannot hold a zero byte");
        }
        return words;
    }

    Tolerance tolerance(Tolerance otherwise) const {
        if (line("tolerance") == 0) {
            return otherwise;
        }
        if (!table_["tolerance"].is_table()) {
            throw wrong("tolerance", "must say of what kind it is: { absolute = 0.001, relative = 1e-5 }");
        }
        const Section parts(*table_["tolerance"].as_table(), file_, "'tolerance'", {"absolute", "relative"});
        return {parts.number("absolute", 0, 1'000'000'000).value_or(0),
                parts.number("relative", 0, 1).value_or(0)};
    }

private:
    /// TOML puts a key in the table above it, which surprises people.
    static std::string advice(std::string_view key, const Words& keys) {
        if (keys == test_keys() && std::ranges::count(exercise_keys(), key) > 0) {
            return "Move it above the first [[test]].";
        }
        if (keys == exercise_keys() && std::ranges::count(test_keys(), key) > 0 && key != "name") {
            return "Move it below a [[test]] line.";
        }
        return "The nearest known key is '" + nearest_word(key, keys) + "'.";
    }

    const toml::table& table_;
    const std::string& file_;
    std::string name_;
};

toml::table parse(const std::string& text, const std::string& file) {
    try {
        return toml::parse(text);
    } catch (const toml::parse_error& error) {
        std::istringstream lines(text);
        std::string line;
        for (std::size_t number = 0; number < error.source().begin.line; ++number) {
            std::getline(lines, line);
        }
        const bool has_typography =
            std::ranges::any_of(Words{"\u00A0", "\u201C", "\u201D", "\u2018", "\u2019"},
                                [&](auto& mark) { return line.find(mark) != line.npos; });
        throw mistake_at(file, error.source().begin.line,
                         quote_text(line) + " is not TOML. " +
                             (has_typography
                                  ? "Type its curly quotes or non-breaking spaces again as plain ones"
                                  : plain_text(error.description(), 200)) +
                             ".");
    }
}

/// Flags that name no program to run and no place outside the folder.
bool is_allowed_flag(const std::string& flag) {
    if (flag.starts_with("-I")) {
        return flag == "-I." || stays_inside(flag.substr(2));
    }
    for (const std::string_view start : {"-D", "-U", "-O", "-l", "-std=", "-rdc=", "-maxrregcount="}) {
        if (flag.starts_with(start)) {
            return flag.size() > start.size() && (start == "-D" || flag.find('/') == std::string::npos);
        }
    }
    return flag == "-use_fast_math" || flag == "-extended-lambda" || flag == "-expt-relaxed-constexpr";
}

void read_build(const Section& top, Exercise& exercise) {
    top.require("sources", "sources = [\"main.cu\"]");
    exercise.sources = top.words("sources");
    if (exercise.sources.empty()) {
        throw top.wrong("sources", "must name at least one file");
    }
    for (const std::string& source : exercise.sources) {
        if (!stays_inside(source) || source.starts_with('-')) {
            throw top.wrong("sources", "has " + quote_text(source) +
                                           ", but a path must stay inside the folder, as \"main.cu\" does");
        }
        if (!is_source_name(source)) {
            throw top.wrong("sources", "has " + quote_text(source) +
                                           ", which is not a .cu, .cpp, .c, .cl or .java file");
        }
    }
    if (const auto clash = find_clash(exercise.sources)) {
        throw top.wrong("sources", "makes no program. " + clash->substr(0, clash->size() - 1));
    }
    exercise.flags = top.words("flags");
    for (const std::string& flag : exercise.flags) {
        if (!is_allowed_flag(flag)) {
            throw top.wrong("flags", "cannot have " + quote_text(flag) +
                                         ". It takes flags such as -DNAME=1, -O2, -std=c++20 and -Iinclude, "
                                         "with no path that leaves the folder");
        }
    }
}

/// `test` comes with the exercise's own tolerance and time limit.
ExerciseTest read_test(const Section& section, ExerciseTest test) {
    section.require("name", "name = \"small\"");
    test.name = section.name("name");
    test.hidden = section.is_true("hidden");
    test.arguments = section.words("arguments");
    test.input = section.text("input");
    test.expected = section.text("expected");
    test.tolerance = section.tolerance(test.tolerance);
    test.points = section.number("points", 0, 1000).value_or(test.points);
    test.time_limit_s = section.number("time_limit", 1, 3600).value_or(test.time_limit_s);
    test.time_goal = section.number("time_goal", 1, 1000);
    if (test.time_goal && !test.hidden) {
        throw section.wrong("time_goal", "needs 'hidden = true', since a student has no reference to time");
    }
    return test;
}

std::string written(const std::string& text) {
    std::ostringstream stream;
    stream << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
    return stream.str();
}

std::string written(double number) {
    char digits[32];
    return {digits, std::to_chars(digits, std::end(digits), number).ptr};
}

std::string written(const Words& words) {
    std::string list;
    for (const std::string& word : words) {
        list += (list.empty() ? "" : ", ") + written(word);
    }
    return "[" + list + "]";
}

} // namespace

ExerciseSettings read_exercise_settings(const std::string& text, const std::string& file) {
    const toml::table table = parse(text, file);
    const Section top(table, file, "an exercise", exercise_keys());
    ExerciseSettings settings{.sources_line = top.line("sources")};
    Exercise& exercise = settings.exercise;
    top.require("id", "id = \"vector-add\"");
    exercise.id = top.name("id");
    top.require("title", "title = \"Vector addition\"");
    exercise.title = tidy_text(top.text("title"));
    if (exercise.title.empty() || exercise.title.size() > 200) {
        throw top.wrong("title", "must be a line of text, of at most 200 bytes");
    }

    top.require("test", "[[test]]");
    if (!table["test"].is_array_of_tables()) {
        throw top.wrong("test", "must be written [[test]], with two brackets, above each test");
    }
    ExerciseTest usual{.tolerance = top.tolerance({})};
    usual.time_limit_s = top.number("time_limit", 1, 3600).value_or(usual.time_limit_s);
    for (const toml::node& node : *table["test"].as_array()) {
        const Section section(*node.as_table(), file, "a test", test_keys());
        ExerciseTest test = read_test(section, usual);
        if (std::ranges::count(exercise.tests, test.name, &ExerciseTest::name) > 0) {
            throw section.wrong("name", "is '" + test.name + "' in an earlier test too. Rename one of them");
        }
        exercise.tests.push_back(std::move(test));
        settings.test_lines.push_back(
            {section.line("name"), section.line("input"), section.line("expected")});
    }
    if (std::ranges::all_of(exercise.tests, &ExerciseTest::hidden)) {
        throw mistake_at(file, top.line("test"),
                         "every test is 'hidden'. Leave one visible, so that students can check their work.");
    }
    read_build(top, exercise);
    return settings;
}

std::string write_exercise_settings(const Exercise& exercise) {
    std::string text = "id = " + written(exercise.id) + "\ntitle = " + written(exercise.title) +
                       "\nsources = " + written(exercise.sources) + "\n";
    text += exercise.flags.empty() ? "" : "flags = " + written(exercise.flags) + "\n";
    for (const ExerciseTest& test : exercise.tests) {
        text += "\n[[test]]\nname = " + written(test.name) + "\n";
        text += test.hidden ? "hidden = true\n" : "";
        text += test.arguments.empty() ? "" : "arguments = " + written(test.arguments) + "\n";
        if (test.tolerance != Tolerance{}) {
            text += "tolerance = { absolute = " + written(test.tolerance.absolute) +
                    ", relative = " + written(test.tolerance.relative) + " }\n";
        }
        text += "points = " + written(test.points) + "\ntime_limit = " + written(test.time_limit_s) + "\n";
        text += test.time_goal ? "time_goal = " + written(*test.time_goal) + "\n" : "";
    }
    return text;
}

Failure mistake_at(const std::string& file, std::size_t line, const std::string& sentences) {
    return {Cause::bad_input, file + ", line " + std::to_string(line) + ": " + sentences};
}

std::string nearest_word(std::string_view word, std::span<const std::string> known) {
    const std::string typed = folded(word.substr(0, 200));
    const auto edits = [&](const std::string& candidate) {
        std::vector<std::size_t> row(typed.size() + 1);
        std::iota(row.begin(), row.end(), 0);
        for (const char letter : candidate) {
            std::size_t diagonal = row[0]++;
            for (std::size_t at = 1; at < row.size(); ++at) {
                // A changed letter costs two, so that "args" is nearer to "arguments" than to "name".
                const std::size_t kept = diagonal + (typed[at - 1] == letter ? 0 : 2);
                diagonal = row[at];
                row[at] = std::min({kept, row[at] + 1, row[at - 1] + 1});
            }
        }
        return static_cast<double>(row.back()) / static_cast<double>(typed.size() + candidate.size());
    };
    return *std::ranges::min_element(known, {}, edits);
}

} // namespace warproom
