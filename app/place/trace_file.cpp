#include "app/place/trace_file.hpp"

#include "core/formats/delimited_text.hpp"
#include "core/lab/naming.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

namespace warproom::placement {
namespace {

constexpr std::size_t most_devices = 64;
constexpr TableLimits limits{std::size_t{128} << 20, 1'000'000, "Replay it in parts."};
constexpr const char* wanted_columns =
    "A trace has the columns arrival_s and kernel, and then one for each device, such as A100_s.";

std::string cell_of(const TableRow& row, std::size_t column) {
    std::string_view text = column < row.cells.size() ? std::string_view(row.cells[column]) : "";
    for (std::size_t before = 0; before != text.size();) {
        before = text.size();
        for (const std::string_view blank : {" ", "\t", "\xC2\xA0"}) {
            text.remove_prefix(text.starts_with(blank) ? blank.size() : 0);
            text.remove_suffix(text.ends_with(blank) ? blank.size() : 0);
        }
    }
    return std::string(text);
}

/// "Arrival s" is `arrival_s`.
std::string heading_of(const TableRow& row, std::size_t column) {
    std::string heading = folded(cell_of(row, column));
    std::ranges::replace_if(heading, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
    return heading;
}

std::optional<std::size_t> column_of(const TableRow& row, const std::string& name) {
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
        if (heading_of(row, column) == name) {
            return column;
        }
    }
    return std::nullopt;
}

class TraceReader {
public:
    explicit TraceReader(const Table& table) : table_(table) {
        const TableRow& header = table.header;
        const auto arrival = column_of(header, "arrival_s");
        const auto kernel = column_of(header, "kernel");
        if (!arrival || !kernel) {
            throw Failure(Cause::bad_input, std::string("There is no column '") +
                                                (arrival ? "kernel" : "arrival_s") + "'. " + wanted_columns);
        }
        arrival_ = *arrival;
        kernel_ = *kernel;
        for (std::size_t column = 0; column < header.cells.size(); ++column) {
            if (column != arrival_ && column != kernel_ && !cell_of(header, column).empty()) {
                add_device(column);
            }
        }
        if (devices_.empty() || devices_.size() > most_devices) {
            throw row_failure(header, "must name from 1 to 64 devices. " + std::string(wanted_columns));
        }
    }

    Trace read() {
        for (const TableRow& row : table_.rows) {
            trace_.jobs.push_back(read_job(row));
        }
        return std::move(trace_);
    }

private:
    void add_device(std::size_t column) {
        const TableRow& header = table_.header;
        const std::string heading = cell_of(header, column);
        const std::string plain = heading_of(header, column);
        const std::string quoted = "'" + plain_text(heading, 80) + "'";
        if (column_of(header, plain) != column) {
            throw row_failure(header, "has the column " + quoted + " twice. Rename or delete one.");
        }
        if (plain.size() < 3 || !plain.ends_with("_s")) {
            throw row_failure(header, "has the column " + quoted +
                                          ", which is not a device's time in seconds. " + wanted_columns);
        }
        devices_.push_back(column);
        trace_.devices.push_back(heading.substr(0, heading.size() - 2));
    }

    Failure bad_cell(const TableRow& row, std::size_t column, const std::string& complaint) const {
        return row_failure(row, "has '" + plain_text(cell_of(row, column), 40) + "' under " +
                                    plain_text(cell_of(table_.header, column), 80) + ". " + complaint);
    }

    double number_in(const TableRow& row, std::size_t column) const {
        std::string text = cell_of(row, column);
        if (table_.dialect.separator != ',') {
            std::ranges::replace(text, ',', '.');
        }
        text.erase(0, text.starts_with('+') ? 1 : 0);
        double value = 0;
        const char* end = text.data() + text.size();
        const auto read = std::from_chars(text.data(), end, value);
        if (read.ec != std::errc() || read.ptr != end || !(std::abs(value) <= 1e12)) {
            throw bad_cell(row, column, "Write a number of seconds there, such as 0.25.");
        }
        return value;
    }

    TracedJob read_job(const TableRow& row) const {
        for (std::size_t column = 0; column < row.cells.size(); ++column) {
            if (cell_of(table_.header, column).empty() && !cell_of(row, column).empty()) {
                throw row_failure(row, "has a value in column " + std::to_string(column + 1) +
                                           ", which has no heading. Delete it, or name its device.");
            }
        }
        if (row.cells.size() <= devices_.back()) {
            throw row_failure(row,
                              "is shorter than the header. Give each device a cell, if only an empty one.");
        }
        TracedJob job{number_in(row, arrival_), cell_of(row, kernel_)};
        if (!trace_.jobs.empty() && job.arrival_s < trace_.jobs.back().arrival_s) {
            throw bad_cell(row, arrival_, "That is before the row above. Sort the jobs by their arrival.");
        }
        if (job.kernel.empty()) {
            throw row_failure(row, "names no kernel. Give each job the name of what it runs.");
        }
        for (const std::size_t column : devices_) {
            job.seconds.push_back(cell_of(row, column).empty() ? HUGE_VAL : number_in(row, column));
            if (job.seconds.back() <= 0) {
                throw bad_cell(row, column,
                               "A time must be above 0. Leave the cell empty if the job cannot run there.");
            }
        }
        if (std::isinf(std::ranges::min(job.seconds))) {
            throw row_failure(row, "has no time on any device. Give it one, or delete the row.");
        }
        return job;
    }

    const Table& table_;
    std::size_t arrival_ = 0;
    std::size_t kernel_ = 0;
    std::vector<std::size_t> devices_;
    Trace trace_;
};

} // namespace

Trace read_trace(std::string_view bytes) {
    const auto score = [](const TableRow& row) {
        return (column_of(row, "arrival_s") ? 2 : 0) + (column_of(row, "kernel") ? 1 : 0);
    };
    return TraceReader(read_table(bytes, score, limits)).read();
}

} // namespace warproom::placement
