#include "core/lab/naming.hpp"

#include "core/failure/failure.hpp"

#include <algorithm>

namespace warproom {
namespace {

constexpr std::size_t longest_name = 64;
constexpr std::string_view login_marks = "._-@+";

bool is_letter_or_digit(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9');
}

bool is_allowed(char letter, std::string_view marks) {
    return is_letter_or_digit(letter) || marks.find(letter) != std::string_view::npos;
}

/// A leading '-' would be taken for an option on the command line.
bool is_word(std::string_view text, std::string_view marks, std::size_t longest) {
    return !text.empty() && text.size() <= longest && text.front() != '-' && text.front() != '.' &&
           std::ranges::all_of(text, [marks](char letter) { return is_allowed(letter, marks); });
}

bool is_line(std::string_view text, std::size_t longest) {
    return !text.empty() && text.front() != ' ' && text.back() != ' ' && plain_text(text, longest) == text;
}

/// The length of the character that starts the text, if a terminal or a label would obey it; else 0. Beside
/// ASCII's, these are the C1 controls, the line and paragraph separators, and what overrides direction.
std::size_t control_length(std::string_view text) {
    const auto starts_within = [text](std::string_view first, std::string_view last) {
        const std::string_view start = text.substr(0, first.size());
        return start >= first && start <= last;
    };
    if (static_cast<unsigned char>(text.front()) < ' ' || text.front() == '\x7f') {
        return 1;
    }
    if (starts_within("\xc2\x80", "\xc2\x9f")) {
        return 2;
    }
    return starts_within("\xe2\x80\xa8", "\xe2\x80\xae") || starts_within("\xe2\x81\xa6", "\xe2\x81\xa9") ? 3
                                                                                                          : 0;
}

void require(bool holds, std::string_view text, const char* role, const char* rule) {
    if (!holds) {
        throw Failure(Cause::bad_input,
                      "'" + plain_text(text, 80) + "' cannot be " + role + ". Use " + rule + ".");
    }
}

} // namespace

void check_login(std::string_view login) {
    require(is_word(login, login_marks, longest_name), login, "a login",
            "1 to 64 letters (a to z), digits and . _ - @ +, starting with a letter or a digit");
}

void check_person_name(std::string_view name) {
    require(is_line(name, 200), name, "a person's name",
            "one line of 1 to 200 bytes, with no space at either end");
}

void check_machine_name(std::string_view name) {
    require(is_word(name, "._-", longest_name), name, "a machine's name",
            "a name of 1 to 64 letters (a to z), digits and . _ -, starting with a letter or a digit");
}

void check_pool_name(std::string_view name) {
    require(is_line(name, longest_name) && name.find('/') == std::string_view::npos && name.front() != '-',
            name, "a pool's name",
            "one line of 1 to 64 bytes, with no '/', no leading '-' and no space at either end");
}

void check_course_name(std::string_view name) {
    require(is_line(name, 200) && name.front() != '-', name, "a course's name",
            "one line of 1 to 200 bytes, with no leading '-' and no space at either end");
}

void check_section_name(std::string_view name) {
    require(is_line(name, 200), name, "a section's name",
            "one line of 1 to 200 bytes, with no space at either end");
}

void check_room_name(std::string_view name) {
    require(name.empty() || is_line(name, longest_name), name, "a room's name",
            "one line of up to 64 bytes, with no space at either end");
}

void check_email(std::string_view email) {
    require(is_line(email, 254) && email.find('@') != std::string_view::npos, email, "an email",
            "an address such as name@example.edu");
}

void check_student_id(std::string_view id) {
    require(is_line(id, longest_name), id, "a student id",
            "one line of 1 to 64 bytes, with no space at either end");
}

void check_password(std::string_view password, std::string_view login) {
    const auto characters =
        std::ranges::count_if(password, [](unsigned char byte) { return (byte & 0xc0U) != 0x80; });
    if (characters < 8 || !std::ranges::equal(plain_text(password, longest_password), password) ||
        folded(password) == folded(login)) {
        throw Failure(Cause::bad_input,
                      "Choose a password of at least 8 characters and at most 256 bytes, on one "
                      "line, that is not your login. A few unrelated words make a good one.");
    }
}

void check_host(std::string_view host) {
    const bool ipv6 = std::ranges::count(host, ':') >= 2;
    require(is_word(host, ipv6 ? ":.%" : "._-", 253) && host != "0.0.0.0" && host != "::", host,
            "the address of a host",
            "a host name or an IP address that other machines can reach, without a port");
}

std::string login_from(std::string_view user_name, const char* fallback) {
    std::string login(user_name.substr(0, longest_name));
    std::ranges::replace_if(login, [](char letter) { return !is_allowed(letter, login_marks); }, '_');
    return is_word(login, login_marks, longest_name) ? login : fallback;
}

std::string folded(std::string_view text) {
    std::string small(text);
    for (char& letter : small) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return small;
}

std::string plain_text(std::string_view text, std::size_t longest) {
    const auto continues_character = [](char byte) {
        return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80;
    };
    std::size_t size = std::min(text.size(), longest);
    while (size > 0 && size < text.size() && continues_character(text[size])) {
        --size;
    }
    std::string plain;
    for (text = text.substr(0, size); !text.empty();) {
        const std::size_t control = control_length(text);
        plain += control == 0 ? text.front() : ' ';
        text.remove_prefix(std::max<std::size_t>(control, 1));
    }
    return plain;
}

} // namespace warproom
