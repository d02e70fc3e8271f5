#pragma once

// What people, machines and pools may be called. Each check throws Failure (bad_input), giving the rule.

#include <string>
#include <string_view>

namespace warproom {

void check_login(std::string_view login);
void check_person_name(std::string_view name);
void check_machine_name(std::string_view name);
void check_pool_name(std::string_view name);
void check_course_name(std::string_view name);
void check_section_name(std::string_view name);
/// It may be empty, for a lab with one room.
void check_room_name(std::string_view name);
void check_email(std::string_view email);
void check_student_id(std::string_view id);
inline constexpr std::size_t longest_password = 256;
/// Its refusal never repeats the password.
void check_password(std::string_view password, std::string_view login);
/// A DNS name, or an IPv4 or IPv6 address, without a port.
void check_host(std::string_view host);

/// The nearest valid login to a Unix user's name, which may be anything ("CAMPUS\ana").
std::string login_from(std::string_view user_name, const char* fallback = "admin");

/// With A to Z made small, which is how logins, emails and student ids are compared.
std::string folded(std::string_view text);

/// For text that is never refused, such as a program's name: control characters become spaces, and it is cut
/// between characters to at most `longest` bytes.
std::string plain_text(std::string_view text, std::size_t longest);

} // namespace warproom
