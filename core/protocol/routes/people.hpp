#pragma once

#include "core/lab/course.hpp"
#include "core/lab/roster.hpp"
#include "core/protocol/routes/replies.hpp"

namespace warproom::api {

struct Identity {
    Person person;
    std::string hub_version;
    bool embedded = false;
    Timestamp now = 0;
    bool has_password = false;
};
struct WhoAmI {
    static constexpr std::string_view route = "GET /v1/me";
    using Reply = Identity;
};

struct AddPerson {
    static constexpr std::string_view route = "POST /v1/people";
    using Reply = Person;
    std::string login;
    std::string name;
    Role role = Role::student;
};
/// Changes what is given. The last admin stays one.
struct ChangePerson {
    static constexpr std::string_view route = "POST /v1/people/{id}";
    using Reply = Person;
    PersonId id{};
    std::optional<std::string> name;
    std::optional<Role> role;
};
/// They can no longer sign in, and leave every list. Their runs stay.
struct RemovePerson {
    static constexpr std::string_view route = "DELETE /v1/people/{id}";
    using Reply = Done;
    PersonId id{};
};
struct MakeSignInCode {
    static constexpr std::string_view route = "POST /v1/people/{id}/codes";
    using Reply = Code;
    PersonId id{};
};
struct SignedIn {
    std::string token;
    Person person;
    Timestamp expires = 0;
};
/// Needs no token; a code works once.
struct SignIn {
    static constexpr std::string_view route = "POST /v1/sign-in";
    using Reply = SignedIn;
    std::string secret;
};

/// Needs no token. With `keep` the token lasts 30 days, not 12 hours.
struct SignInWithPassword {
    static constexpr std::string_view route = "POST /v1/sign-in/password";
    using Reply = SignedIn;
    std::string login;
    std::string password;
    bool keep = false;
    std::optional<std::string> voucher;
};
/// Needs no token. Spends the code, and makes `password` the person's.
struct SignInWithFirstCode {
    static constexpr std::string_view route = "POST /v1/sign-in/first-code";
    using Reply = SignedIn;
    std::string login;
    std::string code;
    std::string password;
    bool keep = false;
    std::optional<std::string> voucher;
};
/// Revokes the token that it comes with.
struct SignOut {
    static constexpr std::string_view route = "POST /v1/sign-out";
    using Reply = Done;
    bool staying = false; ///< they have just signed in afresh, so they keep their seat and raised hand
};
/// Revokes the person's other tokens. One who has no password yet needs no `current`.
struct ChangePassword {
    static constexpr std::string_view route = "POST /v1/me/password";
    using Reply = Done;
    std::string current;
    std::string password;
    std::optional<std::string> voucher;
};
struct FirstCode {
    Person person;
    std::optional<std::string> section;
    std::string code;
    Timestamp expires = 0;
};
/// Takes away the person's password, tokens and codes.
struct ResetPassword {
    static constexpr std::string_view route = "POST /v1/people/{id}/reset";
    using Reply = FirstCode;
    PersonId id{};
};
/// With the person's unused codes. The password stays.
struct RevokeTokens {
    static constexpr std::string_view route = "DELETE /v1/people/{id}/tokens";
    using Reply = Done;
    PersonId id{};
};

struct CourseList {
    std::vector<Course> courses;
};
/// Those that the caller teaches, and with their own place alone those that they take.
struct ListCourses {
    static constexpr std::string_view route = "GET /v1/courses";
    using Reply = CourseList;
};
/// Makes the course, or replaces the instructors of the one with this name.
struct SaveCourse {
    static constexpr std::string_view route = "POST /v1/courses";
    using Reply = Course;
    std::string name;
    std::vector<PersonId> instructors;
};
struct RemoveCourse {
    static constexpr std::string_view route = "DELETE /v1/courses/{id}";
    using Reply = Done;
    CourseId id{};
};
/// Adds a person to the course, or moves them to this section.
struct PlaceStudent {
    static constexpr std::string_view route = "POST /v1/courses/{id}/students";
    using Reply = Done;
    CourseId id{};
    PersonId person{};
    std::optional<std::string> section;
};
struct DropStudent {
    static constexpr std::string_view route = "POST /v1/courses/{id}/drops";
    using Reply = Done;
    CourseId id{};
    PersonId person{};
};
/// Each student without a password is in one of the lists.
struct FirstCodes {
    std::string course;
    std::vector<FirstCode> codes;
    std::vector<Person> unused;   ///< their earlier code still works
    std::vector<Person> withheld; ///< only an admin can give them one
};
/// With `renew`, unused codes are replaced too.
struct MakeFirstCodes {
    static constexpr std::string_view route = "POST /v1/courses/{id}/first-codes";
    using Reply = FirstCodes;
    CourseId id{};
    std::optional<std::string> section;
    bool renew = false;
};
struct AuditLog {
    std::vector<AuditEntry> entries;
};
/// The newest entries, oldest first.
struct GetAuditLog {
    static constexpr std::string_view route = "GET /v1/audit";
    using Reply = AuditLog;
    int last = 200;
};
/// Makes the course's students those of the roster, all or nothing, and the course if there is none. A
/// refusal names the entry by its place, from 1.
struct ImportRoster {
    static constexpr std::string_view route = "POST /v1/rosters";
    using Reply = RosterChanges;
    std::string course;
    std::vector<RosterEntry> entries;
    bool dry_run = false;
};

} // namespace warproom::api
