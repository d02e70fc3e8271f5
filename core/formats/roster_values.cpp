#include "core/formats/roster_values.hpp"

#include "core/formats/unicode.hpp"
#include "core/lab/naming.hpp"

#include <algorithm>

namespace warproom {
namespace {

using enum RosterField;

constexpr std::size_t nowhere = std::string::npos;

[[noreturn]] void refuse(const std::string& value, const std::string& complaint) {
    throw Failure(Cause::bad_input, quote_text(value) + " " + complaint);
}

bool is_made_of(std::string_view text, std::string_view characters) {
    return !text.empty() && text.find_first_not_of(characters) == nowhere;
}

std::string read_text(const std::string& cell) {
    std::string text = tidy_text(cell);
    if (cell.find('\x1B') != nowhere) {
        refuse(text, "holds a terminal's control codes. Type it again.");
    }
    if (is_listed(text, "#N/A #REF! #VALUE! #NAME? #DIV/0! #NUM! #NULL! #NV #BEZUG! #WERT! #N/D #¡REF!")) {
        refuse(text, "is a spreadsheet's error. Mend the formula, or type the value.");
    }
    // The way to make Excel keep leading zeros.
    if (text.size() >= 3 && text.starts_with("=\"") && text.ends_with('"')) {
        text = tidy_text(text.substr(2, text.size() - 3));
    }
    return is_listed(text, "- -- . n/a N/A") ? std::string() : text;
}

/// "Family, Given" becomes "Given Family". A suffix such as "Jr." may follow either.
std::string in_spoken_order(std::string name) {
    std::string suffix;
    std::size_t comma = name.rfind(',');
    if (comma != nowhere && is_listed(fold_text(name.substr(comma)), "jr sr ii iii iv phd")) {
        suffix = name.substr(comma);
        name.erase(comma);
        comma = name.rfind(',');
    }
    return tidy_text((comma == nowhere ? name : name.substr(comma + 1) + " " + name.substr(0, comma)) +
                     suffix);
}

std::string read_email(std::string text) {
    if (const std::size_t open = text.rfind('<'); open != nowhere && text.ends_with('>')) {
        text = text.substr(open + 1, text.size() - open - 2);
    }
    if (text.starts_with("mailto:")) {
        text.erase(0, text.find(':') + 1);
    }
    if (std::ranges::count(text, '@') != 1 || text.front() == '@' || text.back() == '@' ||
        text.back() == '.' || text.find_first_of(" ,;<>\"") != nowhere || text.size() > 254) {
        refuse(text, "is not one email address. Correct it, or empty the cell.");
    }
    return text;
}

std::string read_student_id(std::string text) {
    constexpr std::string_view digits = "0123456789";
    // Typed before a number to keep it text, and Brightspace's mark.
    if (text.size() > 1 && (text.front() == '\'' || text.front() == '#')) {
        text.erase(0, 1);
    }
    const std::size_t exponent = text.find_first_of("Ee");
    if (exponent != nowhere && is_made_of(text, "0123456789.,Ee+") && text.find_first_of(".,+") != nowhere) {
        refuse(text, "is a student id that a spreadsheet has rounded. Export the file again, and do not "
                     "save it from a spreadsheet unless the column is formatted as text.");
    }
    for (const std::string_view fraction : {".0", ".00", ",0", ",00"}) {
        if (text.ends_with(fraction) && is_made_of(text.substr(0, text.size() - fraction.size()), digits)) {
            text.erase(text.size() - fraction.size());
        }
    }
    if (text.size() > 64 || fold_text(text).empty() || text.find_first_of("@,") != nowhere) {
        refuse(text, "is not a student id. Correct it, or empty the cell.");
    }
    return text;
}

std::string read_value(RosterField field, const std::string& cell) {
    std::string text = read_text(cell);
    if (text.empty()) {
        return text;
    }
    switch (field) {
    case full_name:
        return in_spoken_order(text);
    case login:
        text.erase(0, text.front() == '#' ? 1 : 0);
        check_login(text);
        return text;
    case email:
        return read_email(text);
    case student_id:
        return read_student_id(text);
    default:
        return text;
    }
}

} // namespace

RosterEntry read_roster_entry(const TableRow& row, const TableRow& header, const RosterColumns& columns) {
    RosterEntry entry;
    for (const auto& [field, column] : columns) {
        try {
            std::string value = read_value(field, row.cells.at(column));
            if (value.empty() || field == role) {
                continue;
            }
            if (field <= full_name) {
                entry.name = entry.name ? *entry.name + " " + value : value;
                check_person_name(*entry.name);
            } else if (field == section) {
                entry.section = std::move(value);
            } else {
                (field == login   ? entry.login
                 : field == email ? entry.email
                                  : entry.student_id) = std::move(value);
            }
        } catch (const Failure& failure) {
            throw row_failure(row, "has a bad value under " + quote_text(header.cells[column]) + ": " +
                                       failure.what());
        }
    }
    return entry;
}

} // namespace warproom
