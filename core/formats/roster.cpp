#include "core/formats/roster.hpp"

#include "core/formats/roster_values.hpp"
#include "core/formats/unicode.hpp"

#include <algorithm>
#include <charconv>
#include <tuple>

namespace warproom {
namespace {

using enum RosterField;

constexpr std::size_t nowhere = std::string::npos;

// All as `fold_text` gives them.
constexpr std::string_view gradebook_labels =
    "pointspossible points date duedate classaverage average puntosposibles puntos fecha promedio media "
    "promediodelaclase mediadelaclase pointspossibles moyenne moyennedelaclasse moglichepunkte punkte datum "
    "durchschnitt kursdurchschnitt";
constexpr std::string_view total_labels = "total totals grandtotal overallaverage totales summe gesamt";
constexpr std::string_view test_students =
    "studenttest teststudent estudiantedeprueba depruebaestudiante pruebaestudiantede etudianttest "
    "testetudiant testteilnehmer";
constexpr std::string_view staff_roles =
    "teacher editingteacher noneditingteacher instructor ta teachingassistant designer observer grader "
    "manager "
    "profesor profesora docente enseignant enseignante professeur trainer trainerin dozent dozentin tutor";

/// What a row is if it is plainly no student; else null. Anything doubtful is left to be refused, since a
/// student who was skipped would be dropped from the course.
const char* describe_other_row(const TableRow& row, const TableRow& header, const RosterColumns& columns) {
    std::map<RosterField, std::string> words;
    std::string name;
    bool repeats_header = true;
    for (const auto& [field, column] : columns) {
        const std::string cell = tidy_cell(row, column);
        repeats_header = repeats_header && cell == tidy_cell(header, column);
        if (const std::string word = fold_text(cell); !word.empty()) {
            words[field] = word;
            name += field <= full_name ? word : "";
        }
    }
    if (repeats_header) {
        return "the header again";
    }
    // A row with another separator is one long cell, which may lie under a heading that is not read.
    const bool is_one_cell = row.cells.size() == 1 && !fold_text(row.cells.front()).empty();
    if (words.empty() && is_one_cell) {
        return nullptr;
    }
    if (words.empty()) {
        return "names nobody";
    }
    const std::string& label = words.begin()->second;
    const auto is_number = [](const auto& word) {
        return word.second.find_first_not_of("0123456789") == nowhere;
    };
    if (is_listed(label, total_labels) && std::all_of(std::next(words.begin()), words.end(), is_number)) {
        return "totals";
    }
    if (words.size() == 1 && !name.empty() && is_listed(label, gradebook_labels)) {
        return "about the marks";
    }
    if ((is_listed(name, test_students) && !words.contains(student_id) && !words.contains(email)) ||
        (words.contains(login) && words.at(login).ends_with("previewuser"))) {
        return "a test student";
    }
    return words.contains(role) && is_listed(words.at(role), staff_roles) ? "staff" : nullptr;
}

/// A cell too many or too few moves every value after it under the wrong heading.
void check_width(const TableRow& row, const Table& table, const RosterColumns& columns, bool is_even) {
    const std::size_t width = table.header.cells.size();
    const auto describe = [&] {
        return "has " + std::to_string(row.cells.size()) + (row.cells.size() == 1 ? " cell" : " cells") +
               ", but the header has " + std::to_string(width) + ". ";
    };
    for (std::size_t column = width; column < row.cells.size(); ++column) {
        if (!is_even || !tidy_cell(row, column).empty()) {
            throw row_failure(row, describe() + "Put quotes (\") around any value that holds the separator, "
                                                "or remove the extra cells.");
        }
    }
    for (const auto& [field, column] : columns) {
        if (column >= row.cells.size()) {
            throw row_failure(row, describe() + "Add the missing cells, or delete the row if it is not a "
                                                "student. If the file was cut short, export it again.");
        }
        const std::string& cell = row.cells[column];
        const auto separators = static_cast<std::size_t>(std::ranges::count(cell, table.dialect.separator));
        if (cell.find_first_of("\r\n") != nowhere && separators + 1 >= width) {
            throw row_failure(row, "has a quote (\") in column " + std::to_string(column + 1) +
                                       " that takes in the next row. Close it at the end of its cell.");
        }
    }
}

/// Remembers the row in which each login, email and student id came first.
class Identities {
public:
    /// False if an earlier row says exactly the same.
    bool admit(const TableRow& row, const RosterEntry& student) {
        if (!student.login && !student.email && !student.student_id) {
            throw row_failure(row, (student.name ? "(" + quote_text(*student.name) + ") " : std::string()) +
                                       "has no login, email address or student id. Fill one in, or delete "
                                       "the row if it is not a student.");
        }
        return claim("login", student.login, row, student) &&
               claim("email address", student.email, row, student) &&
               claim("student id", student.student_id, row, student);
    }

private:
    static auto fields(const RosterEntry& student) {
        return std::tie(student.name, student.login, student.email, student.student_id, student.section);
    }

    bool claim(const std::string& what, const std::optional<std::string>& value, const TableRow& row,
               const RosterEntry& student) {
        if (!value) {
            return true;
        }
        std::string key = what + *value;
        std::ranges::transform(key, key.begin(), [](char letter) {
            return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
        });
        const auto [first, is_new] = first_rows_.try_emplace(key, RosterRow{row.number, student});
        if (!is_new && fields(first->second.student) != fields(student)) {
            throw row_failure(row, "has the same " + what + " as row " +
                                       std::to_string(first->second.number) + ", " + quote_text(*value) +
                                       ", but differs from it. Correct one of them, or delete it.");
        }
        return is_new;
    }

    std::map<std::string, RosterRow> first_rows_;
};

/// Letters that an encoding lacked, or UTF-8 that was read as Windows-1252 and saved again.
bool looks_damaged(const std::string& name) {
    return std::ranges::any_of(
        std::initializer_list<const char*>{"?", "\uFFFD", "Ã©", "Ã¡", "Ã³", "Ã±", "Ã¼", "Ã¶", "Ã¤"},
        [&](const char* sign) { return name.find(sign) != nowhere; });
}

} // namespace

std::vector<RosterEntry> Roster::students() const {
    std::vector<RosterEntry> entries;
    entries.reserve(rows.size());
    for (const RosterRow& row : rows) {
        entries.push_back(row.student);
    }
    return entries;
}

std::string Roster::explain_refusal(std::string message) const {
    // The hub's own advice, to send less at a time, would make each part drop the one before it.
    if (message.starts_with("The request's body is larger")) {
        return std::to_string(rows.size()) +
               " students are more than the hub takes in one course, which is about 1,500. Divide them among "
               "courses with different names. Nothing was changed.";
    }
    constexpr std::string_view entry = "Entry ";
    for (std::size_t at = message.find(entry); at != std::string::npos; at = message.find(entry, at + 1)) {
        std::size_t place = 0;
        const char* start = message.data() + at;
        const char* end = std::from_chars(start + entry.size(), message.data() + message.size(), place).ptr;
        if (place >= 1 && place <= rows.size()) {
            message.replace(at, static_cast<std::size_t>(end - start),
                            "Row " + std::to_string(rows[place - 1].number));
        }
    }
    return message;
}

Roster read_roster(std::string_view bytes) {
    const Table table = read_table(bytes, score_roster_header);
    Roster roster{table.dialect, table.header, find_roster_columns(table)};
    if (roster.columns.contains(given_name) != roster.columns.contains(family_name)) {
        roster.warnings.push_back({table.header.number, "Only one half of the name has a known heading. Call "
                                                        "the columns 'First name' and 'Last name'."});
    }
    // Some programs end every row but the header with a separator.
    const bool is_even = std::ranges::all_of(
        table.rows, [&](const TableRow& row) { return row.cells.size() == table.rows.front().cells.size(); });
    Identities identities;
    for (const TableRow& row : table.rows) {
        if (const char* other = describe_other_row(row, table.header, roster.columns)) {
            roster.skipped.push_back({row.number, other});
            continue;
        }
        check_width(row, table, roster.columns, is_even);
        RosterEntry student = read_roster_entry(row, table.header, roster.columns);
        if (!identities.admit(row, student)) {
            roster.skipped.push_back({row.number, "the same as an earlier row"});
            continue;
        }
        if (student.name && looks_damaged(*student.name)) {
            roster.warnings.push_back(
                {row.number, quote_text(*student.name) +
                                 " seems to have lost letters. Export the file again as "
                                 "UTF-8, and import that."});
        }
        roster.rows.push_back({row.number, std::move(student)});
    }
    if (roster.rows.empty()) {
        throw row_failure(table.header, "is the header, and no student follows it. Export the file again, "
                                        "without a filter.");
    }
    return roster;
}

} // namespace warproom
