#include "app/plan/script_file.hpp"

#include "core/formats/delimited_text.hpp"
#include "core/lab/naming.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

namespace warproom::planning {
namespace {

enum Column { student, pause_s, local_s, forwarded_s, gpu_s, compile_s, link_s, column_count };
constexpr std::array<std::string_view, column_count> names{"student", "pause_s",   "local_s", "forwarded_s",
                                                           "gpu_s",   "compile_s", "link_s"};
constexpr int first_optional = compile_s;
constexpr double longest_s = 1e6;

std::string trimmed(std::string text) {
    for (std::size_t at = 0; (at = text.find("\u00A0")) != std::string::npos;) {
        text.replace(at, 2, " ");
    }
    text.erase(text.find_last_not_of(" \t") + 1);
    return text.erase(0, text.find_first_not_of(" \t"));
}

std::optional<std::size_t> find_column(const TableRow& header, std::string_view name) {
    const auto found = std::ranges::find(header.cells, name, [](const std::string& cell) {
        std::string word = folded(trimmed(cell));
        std::ranges::replace_if(word, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
        return word;
    });
    return found != header.cells.end() ? std::optional<std::size_t>(found - header.cells.begin())
                                       : std::nullopt;
}

int count_columns(const TableRow& row) {
    return static_cast<int>(std::ranges::count_if(
        names, [&](std::string_view name) { return find_column(row, name).has_value(); }));
}

class StepReader {
public:
    explicit StepReader(const Table& table) : width_(table.header.cells.size()) {
        for (int column = 0; column < column_count; ++column) {
            places_[column] = find_column(table.header, names[column]);
            if (!places_[column] && column < first_optional) {
                throw Failure(Cause::bad_input, "There is no column '" + std::string(names[column]) +
                                                    "'. A script needs student, pause_s, local_s, "
                                                    "forwarded_s and gpu_s.");
            }
        }
    }

    std::string cell(const TableRow& row, Column column) const {
        const std::size_t place = places_[column].value_or(row.cells.size());
        return place < row.cells.size() ? trimmed(row.cells[place]) : "";
    }

    Step read(const TableRow& row) const {
        for (std::size_t place = width_; place < row.cells.size(); ++place) {
            if (!trimmed(row.cells[place]).empty()) {
                throw row_failure(row, "has more cells than the header. Write decimals with a point.");
            }
        }
        if (cell(row, student).empty()) {
            throw row_failure(row, "names no student. Name one in every row.");
        }
        const Demand demand{seconds(row, compile_s), seconds(row, local_s), seconds(row, forwarded_s),
                            seconds(row, gpu_s), seconds(row, link_s)};
        constexpr double rounding = 1.001;
        if (demand.gpu_s + demand.link_s > demand.forwarded_s * rounding) {
            throw row_failure(row, "has more gpu_s and link_s than forwarded_s, of which they are parts.");
        }
        return {seconds(row, pause_s), demand};
    }

private:
    double seconds(const TableRow& row, Column column) const {
        std::string text = cell(row, column);
        if (text.empty() && column >= first_optional) {
            return 0;
        }
        // No step takes thousands of seconds, so a comma is a decimal one.
        std::ranges::replace(text, ',', '.');
        double value = -1;
        const char* end = text.data() + text.size();
        if (std::from_chars(text.data(), end, value).ptr != end || !(value >= 0 && value <= longest_s)) {
            throw row_failure(row, "has '" + plain_text(cell(row, column), 40) + "' as its " +
                                       std::string(names[column]) +
                                       ". Give a number of seconds, such as 0.25.");
        }
        return value;
    }

    std::size_t width_;
    std::array<std::optional<std::size_t>, column_count> places_;
};

} // namespace

Script read_script(std::string_view bytes) {
    const Table table = read_table(bytes, count_columns);
    const StepReader reader(table);
    Script script;
    std::map<std::string, std::size_t> students;
    for (const TableRow& row : table.rows) {
        const std::string name = folded(plain_text(reader.cell(row, student), 200));
        if (name == "total" || name == "sum") { // a spreadsheet's last row
            continue;
        }
        const Step step = reader.read(row);
        const std::size_t index = students.try_emplace(trimmed(name), students.size()).first->second;
        script.resize(students.size());
        script[index].push_back(step);
    }
    if (script.empty()) {
        throw Failure(Cause::bad_input, "There is no row below the header. Add one for each run.");
    }
    return script;
}

} // namespace warproom::planning
