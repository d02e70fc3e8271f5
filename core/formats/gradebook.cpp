#include "core/formats/gradebook.hpp"

#include "core/failure/require.hpp"
#include "core/formats/roster.hpp"
#include "core/formats/text_encoding.hpp"
#include "core/formats/unicode.hpp"
#include "core/lab/coursework/marks.hpp"
#include "core/lab/naming.hpp"

#include <algorithm>
#include <charconv>
#include <set>

namespace warproom {
namespace {

constexpr std::size_t nowhere = std::string::npos;
constexpr std::string_view blackboard_worth = "[total pts:";

// All as `fold_text` gives them.
constexpr std::string_view worksheet_marks = "grade calificacion note bewertung";
constexpr std::string_view worksheet_worths = "maximumgrade calificacionmaxima notemaximale bestwertung";
constexpr std::string_view worth_labels =
    "pointspossible points puntosposibles puntos pointspossibles moglichepunkte punkte";
constexpr std::string_view moodle_kinds = "real brut brute punkte";
constexpr std::string_view excused = "ex excused exempt";

std::optional<double> number_in(std::string text) {
    std::ranges::replace(text, ',', '.');
    double value = 0;
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed);
    const bool is_number = error == std::errc() && end == text.data() + text.size() &&
                           text.find_first_of("0123456789") != nowhere;
    return is_number ? std::optional(value) : std::nullopt;
}

/// Lower case, with one space around each run of letters or digits, so that "lab 1" is not in "lab 10".
std::string words_of(const std::string& text) {
    std::string words = " ";
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find_first_of(" -_:.,()[]|/", start), text.size());
        const std::string word = fold_text(text.substr(start, end - start));
        words += word.empty() ? "" : word + " ";
        start = end + 1;
    }
    return words;
}

/// Whether one of the three systems heads a column of marks so. Their totals are not for filling in.
bool is_marks_heading(const std::string& heading) {
    const std::size_t bracket = heading.ends_with(')') ? heading.rfind('(') : nowhere;
    if (bracket != nowhere) {
        const std::string kind = fold_text(heading.substr(bracket));
        const std::string name = words_of(heading.substr(0, bracket));
        const bool is_total =
            name.starts_with(" total ") || name.ends_with(" total ") || name.ends_with(" gesamt ");
        return number_in(kind) ||
               (is_listed(kind, moodle_kinds) && (!is_total || heading.find(':') != nowhere));
    }
    if (const std::size_t bar = heading.rfind('|'); bar != nowhere) {
        return number_in(heading.substr(bar + 1)) && folded(heading).find("pts: up to") == nowhere;
    }
    return is_listed(fold_text(heading), worksheet_marks);
}

class Gradebook {
public:
    explicit Gradebook(std::string_view bytes)
        : roster_(read_roster(bytes)), table_(read_table(bytes, score_roster_header)) {}

    std::string heading(std::size_t column) const { return tidy_cell(table_.header, column); }

    /// Those that a known system's headings mark out; or else, in a sheet of the instructor's own, those with
    /// nothing but numbers.
    std::vector<std::size_t> marks_columns() const {
        std::vector<std::size_t> known;
        std::vector<std::size_t> numeric;
        for (const std::size_t column : free_columns()) {
            const auto holds_mark = [&](const RosterRow& student) {
                const std::string cell = tidy_cell(row_of(student), column);
                return cell.empty() || cell == "-" || number_in(cell);
            };
            if (is_marks_heading(heading(column))) {
                known.push_back(column);
            } else if (std::ranges::all_of(roster_.rows, holds_mark)) {
                numeric.push_back(column);
            }
        }
        return known.empty() ? numeric : known;
    }

    std::size_t choose(const Release& release, const std::optional<std::string>& wanted) const {
        const auto among = [this](std::vector<std::size_t> columns, const auto& fits) {
            std::erase_if(columns, [&](std::size_t column) { return !fits(words_of(heading(column))); });
            return columns;
        };
        const auto has = [](const std::string& part) {
            return [part = words_of(part)](const std::string& words) {
                return part != " " && words.find(part) != nowhere;
            };
        };
        const std::vector<std::size_t> marks = marks_columns();
        // In a sheet of no known system, the only column of numbers may be anything.
        const bool is_known = !marks.empty() && is_marks_heading(heading(marks.front()));
        const auto is_wanted = [&](const std::string& words) {
            return words == words_of(tidy_text(*wanted));
        };
        using Searches = std::vector<std::vector<std::size_t>>;
        for (const auto& found :
             wanted ? Searches{among(free_columns(), is_wanted), among(marks, has(tidy_text(*wanted)))}
                    : Searches{is_known ? marks : std::vector<std::size_t>(),
                               among(marks, has(release.title)), among(marks, has(release.exercise))}) {
            if (found.size() == 1) {
                return found.front();
            }
        }
        std::string list;
        for (const std::size_t column : marks) {
            list += (list.empty() ? "'" : ", '") + heading(column) + "'";
        }
        require(!marks.empty(),
                "The gradebook has no column for marks. Add the assignment where the file came "
                "from, and download it again.");
        throw Failure(Cause::bad_input, "No single column of the gradebook is for " +
                                            quote_text(wanted.value_or(release.exercise)) +
                                            ". Name one with --column: " + list + ".");
    }

    std::optional<double> worth(std::size_t column) const {
        const std::string name = folded(heading(column));
        if (const std::size_t at = name.find(blackboard_worth); at != nowhere) {
            const std::string rest = tidy_text(name.substr(at + blackboard_worth.size()));
            return rest.find("percentage]") != nowhere ? 100
                                                       : number_in(rest.substr(0, rest.find_first_of(" ]")));
        }
        for (const TableRow& row : table_.rows) {
            if (std::ranges::count(roster_.rows, row.number, &RosterRow::number) == 0 &&
                std::ranges::any_of(row.cells,
                                    [](auto& cell) { return is_listed(fold_text(cell), worth_labels); })) {
                return number_in(tidy_cell(row, column));
            }
        }
        for (const std::size_t other : free_columns()) {
            if (is_listed(fold_text(heading(other)), worksheet_worths)) {
                return number_in(tidy_cell(row_of(roster_.rows.front()), other));
            }
        }
        return std::nullopt;
    }

    FilledGradebook fill(std::size_t column, double out_of, const std::vector<MarkRow>& marks) const {
        FilledGradebook result{.column = heading(column), .out_of = out_of};
        const char point = decimal_point();
        std::set<PersonId> found;
        std::string text;
        std::size_t copied = 0;
        for (const RosterRow& student : roster_.rows) {
            const TableRow& row = row_of(student);
            const MarkRow* marked = match(row, student.student, marks);
            if (marked == nullptr) {
                const RosterEntry& entry = student.student;
                result.not_in_course.push_back(entry.name.value_or("row " + std::to_string(row.number)));
                continue;
            }
            found.insert(marked->person.id);
            const Mark& mark = marked->mark;
            if (!mark.points || is_listed(fold_text(tidy_cell(row, column)), excused)) {
                continue;
            }
            std::string value = format_points(mark.possible > 0 ? *mark.points * out_of / mark.possible : 0);
            std::ranges::replace(value, '.', point);
            // A row may stop short of the column.
            const std::size_t last = std::min(column, row.cells.size() - 1);
            const auto [start, end] = row.spans[last];
            const bool has_quotes = table_.text.substr(start, end - start).find('"') != nowhere ||
                                    value.find(table_.dialect.separator) != nowhere;
            text.append(table_.text, copied, (last == column ? start : end) - copied)
                .append(column - last, table_.dialect.separator)
                .append(has_quotes ? '"' + value + '"' : value);
            copied = end;
            ++result.filled;
        }
        require(!found.empty(),
                "None of the exercise's students is in the gradebook, by login, student id or "
                "email address. Check that it is this course's.");
        for (const MarkRow& marked : marks) {
            if (marked.mark.points && !found.contains(marked.person.id)) {
                result.not_in_file.push_back(marked.person.login);
            }
        }
        result.bytes = encode_text(
            {text.append(table_.text, copied), table_.dialect.encoding, table_.dialect.has_byte_order_mark});
        return result;
    }

private:
    const TableRow& row_of(const RosterRow& student) const {
        return *std::ranges::lower_bound(table_.rows, student.number, {}, &TableRow::number);
    }

    /// Those that do not say who a student is.
    std::vector<std::size_t> free_columns() const {
        std::vector<std::size_t> columns;
        for (std::size_t column = 0; column < table_.header.cells.size(); ++column) {
            if (!heading(column).empty() && score_roster_header({.cells = {heading(column)}}) == 0) {
                columns.push_back(column);
            }
        }
        return columns;
    }

    /// That of the file's own numbers, or else the one that goes with its separator.
    char decimal_point() const {
        const std::vector<std::size_t> columns = free_columns();
        for (const TableRow& row : table_.rows) {
            for (const std::size_t column : columns) {
                const std::string cell = tidy_cell(row, column);
                if (const std::size_t at = cell.find_first_of(".,"); at != nowhere && number_in(cell)) {
                    return cell[at];
                }
            }
        }
        return table_.dialect.separator == ';' ? ',' : '.';
    }

    static const MarkRow* match(const TableRow& row, const RosterEntry& entry,
                                const std::vector<MarkRow>& marks) {
        using Text = std::optional<std::string>;
        const auto same = [](const Text& one, const Text& other) {
            return one && other && folded(*one) == folded(*other);
        };
        // A spreadsheet drops a student number's leading zeros.
        const auto bare = [](const Text& id) {
            return id ? Text(id->substr(std::min(id->find_first_not_of('0'), id->size()))) : id;
        };
        const MarkRow* found = nullptr;
        for (const bool is_exact : {true, false}) {
            for (const MarkRow& one : marks) {
                const bool fits = is_exact
                                      ? same(entry.login, one.person.login) || same(entry.email, one.email) ||
                                            same(entry.student_id, one.student_id)
                                      : same(bare(entry.student_id), bare(one.student_id));
                if (fits && found != nullptr) {
                    throw row_failure(row, "fits both '" + found->person.login + "' and '" +
                                               one.person.login +
                                               "'. Correct it, or import the roster again.");
                }
                found = fits ? &one : found;
            }
            if (found != nullptr) {
                break;
            }
        }
        return found;
    }

    Roster roster_;
    Table table_;
};

} // namespace

std::vector<std::string> gradebook_columns(std::string_view bytes) {
    const Gradebook gradebook(bytes);
    std::vector<std::string> headings;
    for (const std::size_t column : gradebook.marks_columns()) {
        headings.push_back(gradebook.heading(column));
    }
    return headings;
}

FilledGradebook fill_gradebook(std::string_view bytes, const Release& release,
                               const std::vector<MarkRow>& marks, const GradebookChoice& choice) {
    const Gradebook gradebook(bytes);
    const std::size_t column = gradebook.choose(release, choice.column);
    const double out_of = choice.out_of.value_or(gradebook.worth(column).value_or(release.possible));
    require(out_of > 0, "The column is worth no points. Say what it is worth with --out-of.");
    FilledGradebook filled = gradebook.fill(column, out_of, marks);
    filled.is_scaled = choice.out_of || gradebook.worth(column);
    return filled;
}

} // namespace warproom
