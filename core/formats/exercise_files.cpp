#include "core/formats/exercise_files.hpp"

#include "core/formats/exercise_settings.hpp"
#include "core/formats/text_encoding.hpp"
#include "core/lab/naming.hpp"

#include <algorithm>

namespace warproom {
namespace {

std::string input_file(const ExerciseTest& test) {
    return exercise_tests_folder + ("/" + test.name) + ".in";
}

std::string text_of(const std::string& bytes, const std::string& file) {
    try {
        return decode_text(bytes).text;
    } catch (const Failure&) {
        throw Failure(Cause::bad_input, file + " is not plain text. Save it as text, in UTF-8.");
    }
}

bool is_blank(const std::string& text) {
    return text.find_first_not_of(" \t\r\n\f\v") == std::string::npos;
}

Files files_under(const Files& files, const std::string& folder) {
    Files under;
    for (const auto& [path, content] : files) {
        if (path.starts_with(folder + "/")) {
            under[path.substr(folder.size() + 1)] = content;
        }
    }
    return under;
}

Failure given_twice(const std::string& file, std::size_t line, const std::string& key,
                    const std::string& path) {
    return mistake_at(file, line, "'" + key + "' is also in " + path + ". Keep one of the two.");
}

ExerciseSettings read_description(const Files& files, const std::string& place, Answers answers) {
    const std::string file = place + exercise_settings_file;
    if (!files.contains(exercise_settings_file)) {
        throw Failure(Cause::bad_input, "There is no " + file +
                                            ". Name a folder that 'warproom exercise get' " +
                                            "or 'warproom exercise new' made.");
    }
    auto settings = read_exercise_settings(text_of(files.at(exercise_settings_file), file), file);
    for (std::size_t index = 0; index < settings.test_lines.size(); ++index) {
        ExerciseTest& test = settings.exercise.tests[index];
        const auto& lines = settings.test_lines[index];
        const auto from_file = [&](const std::string& path, const std::string& key, std::size_t line) {
            if (files.contains(path) && line != 0) {
                throw given_twice(file, line, key, path);
            }
            return files.contains(path);
        };
        if (from_file(input_file(test), "input", lines.input)) {
            test.input = files.at(input_file(test));
        }
        if (from_file(answer_file(test), "expected", lines.expected)) {
            test.expected = text_of(files.at(answer_file(test)), place + answer_file(test));
        }
        if (is_blank(test.expected) && (answers == Answers::required || lines.expected != 0)) {
            throw mistake_at(file, lines.expected != 0 ? lines.expected : lines.name,
                             "the test '" + test.name + "' has no 'expected' output, here or in " +
                                 answer_file(test) +
                                 ". Its author can write that, or have 'warproom exercise record' do so.");
        }
    }
    return settings;
}

/// A misspelt input file would otherwise be an empty input.
void refuse_stray_test_files(const Files& files, const Exercise& exercise, const std::string& place) {
    std::vector<std::string> known;
    for (const ExerciseTest& test : exercise.tests) {
        known.insert(known.end(), {input_file(test), answer_file(test)});
    }
    for (const auto& [path, content] : files) {
        if (path.starts_with(exercise_tests_folder + std::string("/")) &&
            std::ranges::count(known, path) == 0) {
            throw Failure(Cause::bad_input, place + path + " belongs to no test. Remove it, or rename it: " +
                                                "the nearest name is " + nearest_word(path, known) + ".");
        }
    }
}

void check_code(const Exercise& exercise, const std::string& place) {
    const auto refuse = [&](const char* folder, const std::string& path, const std::string& reason) {
        throw Failure(Cause::bad_input, place + folder + "/" + path + reason);
    };
    const auto check_part = [&](const char* folder, const Files& files, bool may_be_given) {
        if (files.empty() && !may_be_given) {
            refuse(folder, "", " has no files. An exercise needs both a starter and a solution.");
        }
        for (const auto& [path, content] : files) {
            if (describes_exercise(path)) {
                refuse(folder, path,
                       " has a name that a student's folder uses for something else. Rename it.");
            }
            if (!may_be_given && exercise.given.contains(path)) {
                refuse(folder, path, " is in given/ too, which would replace it. Keep one of the two.");
            }
        }
    };
    check_part(exercise_starter_folder, exercise.starter, false);
    check_part(exercise_solution_folder, exercise.solution, false);
    check_part(exercise_given_folder, exercise.given, true);
}

} // namespace

Exercise read_exercise(const Files& files, const std::string& place, Answers answers) {
    for (const auto& [path, content] : files) {
        if (!stays_inside(path)) {
            throw Failure(Cause::bad_input, "The path '" + plain_text(path, 200) +
                                                "' leaves the exercise's folder, or has a backslash or a "
                                                "control character. Rename the file.");
        }
    }
    ExerciseSettings settings = read_description(files, place, answers);
    Exercise& exercise = settings.exercise;
    refuse_stray_test_files(files, exercise, place);
    exercise.starter = files_under(files, exercise_starter_folder);
    exercise.given = files_under(files, exercise_given_folder);
    exercise.solution = files_under(files, exercise_solution_folder);
    check_code(exercise, place);
    for (const std::string& source : exercise.sources) {
        if (!exercise.starter.contains(source) && !exercise.given.contains(source)) {
            throw mistake_at(place + exercise_settings_file, settings.sources_line,
                             "'sources' has '" + source + "', which is in neither starter/ nor given/. " +
                                 "Name it as it lies in a student's folder.");
        }
    }
    if (files.contains(exercise_brief_file)) {
        exercise.brief = text_of(files.at(exercise_brief_file), place + exercise_brief_file);
    }
    if (is_blank(exercise.brief)) {
        throw Failure(Cause::bad_input, place + exercise_brief_file +
                                            " is missing or empty. Say there what students are to do.");
    }
    return std::move(exercise);
}

Exercise read_handout(const Files& files, const std::string& place) {
    return handout_of(read_description(files, place, Answers::required).exercise);
}

std::string read_exercise_id(const Files& files) {
    return read_description(files, "", Answers::optional).exercise.id;
}

Files handout_files(const Exercise& exercise) {
    const Exercise handout = handout_of(exercise);
    Files files = program_files(handout, handout.starter);
    // Written anew, since the author's comments may speak of hidden tests.
    files[exercise_settings_file] = write_exercise_settings(handout);
    files[exercise_brief_file] = handout.brief;
    for (const ExerciseTest& test : handout.tests) {
        files[answer_file(test)] = test.expected;
        if (!test.input.empty()) {
            files[input_file(test)] = test.input;
        }
    }
    return files;
}

std::string answer_file(const ExerciseTest& test) {
    return exercise_tests_folder + ("/" + test.name) + ".out";
}

bool describes_exercise(std::string_view path) {
    const std::string_view first = path.substr(0, path.find('/'));
    return first == exercise_settings_file || first == exercise_brief_file || first == exercise_tests_folder;
}

} // namespace warproom
