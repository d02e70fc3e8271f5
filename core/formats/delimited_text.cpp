#include "core/formats/delimited_text.hpp"

#include "core/formats/text_encoding.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

namespace warproom {
namespace {

constexpr std::string_view usual_separators = ",;\t|:";
constexpr std::size_t nowhere = std::string_view::npos;

/// A flaw matters only from the header down: a title may be any text.
struct ScannedRow {
    TableRow row;
    std::string flaw;
};

class RowScanner {
public:
    /// `text` is the end of a file of `size` bytes.
    RowScanner(std::string_view text, char separator, std::size_t size)
        : rest_(text), separator_(separator), size_(size) {}

    /// The next row that is not empty.
    std::optional<ScannedRow> next() {
        const auto is_blank = [](const std::string& cell) {
            // Old editors end a file with Ctrl-Z.
            return std::ranges::all_of(cell, [](unsigned char byte) { return byte <= ' '; });
        };
        while (!rest_.empty()) {
            ScannedRow scanned = scan_row();
            if (!scanned.flaw.empty() || !std::ranges::all_of(scanned.row.cells, is_blank)) {
                return scanned;
            }
        }
        return std::nullopt;
    }

private:
    ScannedRow scan_row() {
        ScannedRow scanned{{.number = ++number_}};
        do {
            const std::size_t start = size_ - rest_.size();
            if (scanned.row.cells.size() == most_table_columns) {
                scanned.flaw = "has more than " + std::to_string(most_table_columns) +
                               " columns. Delete those that are not needed.";
            } else if (auto cell = scan_cell()) {
                scanned.row.cells.push_back(std::move(*cell));
                scanned.row.spans.emplace_back(start, size_ - rest_.size());
            } else {
                scanned.flaw = "has a quote (\") in column " + std::to_string(scanned.row.cells.size() + 1) +
                               " that is not closed at the end of its cell. Close it there, and write any "
                               "quote inside the cell twice.";
            }
        } while (scanned.flaw.empty() && skip(separator_));
        take(rest_.find_first_of("\r\n"));
        // A program that writes CRLF through a Windows text stream gives CR CR LF.
        take(rest_.starts_with("\r\r\n") ? 1 : 0);
        skip('\r');
        skip('\n');
        return scanned;
    }

    /// Empty, with nothing consumed, if the cell's quotes are broken.
    std::optional<std::string> scan_cell() {
        const std::string ends{separator_, '\r', '\n'};
        const char* const padding = separator_ == '\t' ? " " : separator_ == ' ' ? "" : " \t";
        std::size_t quote = rest_.find_first_not_of(padding);
        if (quote == nowhere || rest_[quote] != '"') {
            return std::string(take(rest_.find_first_of(ends)));
        }
        std::string cell;
        for (;;) {
            const std::size_t start = quote + 1;
            quote = rest_.find('"', start);
            if (quote == nowhere) {
                return std::nullopt;
            }
            cell += rest_.substr(start, quote - start);
            if (rest_.substr(quote, 2) != "\"\"") {
                break;
            }
            cell += rest_[++quote];
        }
        const std::size_t end = rest_.find_first_not_of(padding, quote + 1);
        if (end != nowhere && ends.find(rest_[end]) == nowhere) {
            return std::nullopt;
        }
        take(end);
        return cell;
    }

    std::string_view take(std::size_t size) {
        const std::string_view taken = rest_.substr(0, size);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    bool skip(char wanted) { return rest_.starts_with(wanted) && !take(1).empty(); }

    std::string_view rest_;
    char separator_;
    std::size_t size_;
    std::size_t number_ = 0;
};

/// Excel's "sep=;" on a first line of its own.
std::optional<char> announced_separator(std::string_view text) {
    text.remove_prefix(text.starts_with('"') ? 1 : 0);
    const bool is_announced =
        text.starts_with("sep=") || text.starts_with("SEP=") || text.starts_with("Sep=");
    if (!is_announced || text.size() < 5 || text[4] == '"' ||
        (text[4] != '\t' && (text[4] < ' ' || text[4] > '~'))) {
        return std::nullopt;
    }
    return text[4];
}

struct HeaderPlace {
    char separator = ',';
    std::size_t row = 0; ///< 0 if the text has no rows
    int score = -1;
    std::size_t width = 0;
};

/// The first sure header, and not the best one further down, which would hide the rows above it. A row of
/// group names right above the header gives way to it.
HeaderPlace find_header(std::string_view text, char separator, const HeaderScore& score) {
    RowScanner scanner(text, separator, text.size());
    HeaderPlace best{separator};
    for (std::size_t count = 0; count < header_search_rows; ++count) {
        const auto scanned = scanner.next();
        if (!scanned) {
            break;
        }
        if (const int points = score(scanned->row); points > best.score) {
            best = {separator, scanned->row.number, points, scanned->row.cells.size()};
        } else if (best.score >= sure_header_score) {
            break;
        }
    }
    return best;
}

} // namespace

Table read_table(std::string_view bytes, const HeaderScore& score, const TableLimits& limits) {
    if (bytes.size() > limits.bytes) {
        throw Failure(Cause::bad_input, "The file is larger than " + std::to_string(limits.bytes >> 20) +
                                            " MiB. Check that it is the right one, and delete the columns "
                                            "that are not needed.");
    }
    const DecodedText decoded = decode_text(bytes);
    std::string_view text = decoded.text;
    std::string separators(usual_separators);
    if (const auto announced = announced_separator(text)) {
        separators = {*announced};
        // The line's end stays, and makes it an empty row.
        text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
    }
    HeaderPlace place;
    for (const char separator : separators) {
        const HeaderPlace found = find_header(text, separator, score);
        if (std::tie(found.score, found.width) > std::tie(place.score, place.width)) {
            place = found;
        }
    }
    if (place.row == 0 || text.find_first_not_of(" \r\n" + separators) == nowhere) {
        throw Failure(Cause::bad_input, "The file is empty. Export it again.");
    }

    Table table{{decoded.encoding, decoded.has_byte_order_mark, place.separator}};
    RowScanner scanner(text, place.separator, decoded.text.size());
    while (auto scanned = scanner.next()) {
        if (scanned->row.number < place.row) {
            continue;
        }
        if (!scanned->flaw.empty()) {
            throw row_failure(scanned->row, scanned->flaw);
        }
        if (table.rows.size() == limits.rows) {
            throw row_failure(scanned->row, "is past the limit of " + std::to_string(limits.rows) +
                                                " rows. " + limits.remedy);
        }
        (scanned->row.number == place.row ? table.header : table.rows.emplace_back()) =
            std::move(scanned->row);
    }
    table.text = decoded.text;
    return table;
}

Failure row_failure(const TableRow& row, const std::string& complaint) {
    return {Cause::bad_input, "Row " + std::to_string(row.number) + " " + complaint};
}

} // namespace warproom
