#include "app/cli/lab/roster_import.hpp"

#include "app/cli/open_lab.hpp"
#include "core/formats/roster.hpp"
#include "core/formats/unicode.hpp"

#include <algorithm>
#include <cstdio>
#include <memory>

namespace warproom::cli {
namespace {

std::string file_name(const RosterImport& import) {
    return import.file == "-" ? "stdin" : import.file;
}

std::string count_students(std::size_t count) {
    return std::to_string(count) + (count == 1 ? " student" : " students");
}

/// Stops one byte past the limit, which is enough for the reader to refuse a huge or endless file.
std::string read_bytes(const RosterImport& import) {
    const auto close = [](std::FILE* file) { static_cast<void>(std::fclose(file)); };
    const std::unique_ptr<std::FILE, decltype(close)> file(
        import.file == "-" ? stdin : std::fopen(import.file.c_str(), "rbe"));
    std::string bytes(largest_table_bytes + 1, '\0');
    if (file) {
        bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
    }
    if (!file || std::ferror(file.get()) != 0) {
        const Failure failure = system_failure(Cause::bad_input, "Could not read " + file_name(import));
        throw Failure(failure.cause(), std::string(failure.what()) + " Give the path of an exported roster.");
    }
    return bytes;
}

Roster load(const RosterImport& import) {
    const std::string bytes = read_bytes(import);
    try {
        return read_roster(bytes);
    } catch (const Failure& failure) {
        throw Failure(failure.cause(), file_name(import) + ": " + failure.what() + " Nothing was changed.");
    }
}

RosterChanges send(const RosterImport& import, const Roster& roster) {
    HubClient hub = open_lab().client();
    try {
        return hub.call(api::ImportRoster{import.course, roster.students(), import.dry_run});
    } catch (const Failure& failure) {
        const std::string message = roster.explain_refusal(failure.what());
        throw Failure(failure.cause(),
                      message == failure.what() ? message : file_name(import) + ": " + message);
    }
}

void print_json(const RosterImport& import, const Roster& roster, const RosterChanges& changes) {
    std::vector<JsonObject> people;
    people.reserve(roster.rows.size());
    for (const auto& [number, student] : roster.rows) {
        people.push_back(JsonObject()
                             .add("name", student.name)
                             .add("login", student.login)
                             .add("email", student.email)
                             .add("student_id", student.student_id)
                             .add("section", student.section));
    }
    JsonObject answer;
    answer.add("people", people).add("course", changes.course).add("dry_run", import.dry_run);
    answer.add("new_course", changes.new_course);
    for (const auto& [key, list] : {std::pair{"added", &changes.added},
                                    {"kept", &changes.kept},
                                    {"moved", &changes.moved},
                                    {"dropped", &changes.dropped}}) {
        std::vector<JsonObject> changed;
        for (const RosterChange& change : *list) {
            changed.push_back(JsonObject()
                                  .add("login", change.login)
                                  .add("name", change.name)
                                  .add("section", change.section)
                                  .add("previous_section", change.previous_section)
                                  .add("new_person", change.new_person));
        }
        answer.add(key, changed);
    }
    std::vector<JsonObject> skipped;
    skipped.reserve(roster.skipped.size());
    for (const RowNote& note : roster.skipped) {
        skipped.push_back(JsonObject().add("row", note.number).add("reason", note.text));
    }
    print(answer.add("skipped", skipped).text());
}

void print_reading(const RosterImport& import, const Roster& roster) {
    const char separator = roster.dialect.separator;
    print("Read " + count_students(roster.rows.size()) + " from " + file_name(import) + " (" +
          roster.dialect.encoding + ", separated by " +
          (separator == '\t' ? "tabs" : std::string{'\'', separator, '\''}) + ").");
    std::vector<std::string> headings;
    headings.reserve(roster.columns.size());
    for (const auto& [field, column] : roster.columns) {
        headings.push_back(quote_text(roster.header.cells[column]));
    }
    print("Columns used, from row " + std::to_string(roster.header.number) + ": " + join(headings) + ".");
    for (const RowNote& note : roster.skipped) {
        print("Skipped row " + std::to_string(note.number) + ": " + note.text + ".");
    }
}

void print_changes(const RosterImport& import, const Roster& roster, const RosterChanges& changes) {
    std::vector<Row> rows;
    std::vector<std::string> counts;
    for (const auto& [word, list] : {std::pair{"added", &changes.added},
                                     {"kept", &changes.kept},
                                     {"moved", &changes.moved},
                                     {"dropped", &changes.dropped}}) {
        counts.push_back(std::to_string(list->size()) + " " + word);
        for (const RosterChange& change : *list) {
            const std::string from =
                list == &changes.moved ? change.previous_section.value_or("-") + " -> " : "";
            rows.push_back({word, change.login, change.name, from + change.section.value_or("-")});
        }
    }
    print_reading(import, roster);
    print("");
    print_table({"CHANGE", "LOGIN", "NAME", "SECTION"}, rows, "");
    print("");
    print((changes.new_course ? "New course " : "Course ") + changes.course + ": " + join(counts, ", ") +
          ".");
    if (!changes.dropped.empty()) {
        print("People who are dropped leave the course, and keep their accounts and their runs.");
    }
    if (import.dry_run) {
        print("This was a preview, and nothing was changed. Leave out --dry-run to import.");
    }
}

} // namespace

void import_roster(const RosterImport& import, Format format) {
    const Roster roster = load(import);
    for (const RowNote& warning : roster.warnings) {
        say(file_name(import) + ": Row " + std::to_string(warning.number) + ": " + warning.text);
    }
    const RosterChanges changes = send(import, roster);
    format == Format::json ? print_json(import, roster, changes) : print_changes(import, roster, changes);
}

} // namespace warproom::cli
