#pragma once

// CSV and its relatives, as spreadsheets and people write them. Nothing here knows what a column means.

#include "core/failure/failure.hpp"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace warproom {

inline constexpr std::size_t largest_table_bytes = std::size_t{8} << 20;
inline constexpr std::size_t most_table_rows = 20'000;
inline constexpr std::size_t most_table_columns = 2'000;
/// The header is among this many rows at the top, empty ones aside.
inline constexpr std::size_t header_search_rows = 50;

struct TableRow {
    std::size_t number = 0;         ///< from 1 at the top of the file, counting empty rows
    std::vector<std::string> cells; ///< in UTF-8 and without their quotes, but otherwise as they stand
    /// Where each cell starts and ends in its table's `text`, with its quotes.
    std::vector<std::pair<std::size_t, std::size_t>> spans;
};

/// How a file is written.
struct Dialect {
    std::string encoding;
    bool has_byte_order_mark = false;
    char separator = ',';
};

struct Table {
    Dialect dialect;
    TableRow header;
    std::vector<TableRow> rows; ///< those below the header that are not empty
    std::string text;           ///< the whole file, in UTF-8
};

/// How much a row looks like the wanted header: 0 not at all, and `sure_header_score` or more surely.
using HeaderScore = std::function<int(const TableRow&)>;
inline constexpr int sure_header_score = 3;

struct TableLimits {
    std::size_t bytes = largest_table_bytes;
    std::size_t rows = most_table_rows;
    const char* remedy = "Make one file for each course."; ///< for too many rows
};

/// Finds the encoding, the separator and the header. If no row scores, the first is taken for the header.
/// Throws Failure (bad_input).
Table read_table(std::string_view bytes, const HeaderScore& score, const TableLimits& limits = {});

/// "Row 7 `complaint`"
Failure row_failure(const TableRow& row, const std::string& complaint);

} // namespace warproom
