#pragma once

// The commands that ask or tell the hub something. Each prints its result, or throws.

#include "core/lab/records.hpp"

namespace warproom::cli {

enum class Format { text, json };

struct LoginOptions {
    bool first_code = false;
    bool keep = false;
};
/// `who` is a login or a sign-in code. If it is empty, it is read from stdin.
void log_in(std::string who, LoginOptions options, Format format);
void change_password(Format format);
void log_out(Format format);
void stop(Format format);

void show_status(Format format);
void show_usage(std::optional<int> last, Format format);
void show_queue(Format format);
void end_run(std::int64_t id, Format format);

void add_person(const std::string& login, const std::string& name, Role role, Format format);
void change_person(const std::string& login, const std::optional<std::string>& name, std::optional<Role> role,
                   Format format);
void remove_person(const std::string& login, Format format);
void list_people(Format format);
void make_sign_in_code(const std::string& login, Format format);
void reset_password(const std::string& login, Format format);
void revoke_tokens(const std::string& login, Format format);
void show_audit_log(std::optional<int> last, Format format);

void list_courses(Format format);
void show_course(const std::string& name, Format format);
void set_course(const std::string& name, const std::vector<std::string>& instructors, Format format);
void remove_course(const std::string& name, Format format);
void place_student(const std::string& name, const std::string& login,
                   const std::optional<std::string>& section, Format format);
void drop_student(const std::string& name, const std::string& login, Format format);
void make_first_codes(const std::string& name, const std::optional<std::string>& section, bool renew,
                      Format format);

/// As typed. What is not given stays as it is.
struct RuleChanges {
    std::optional<int> runs_at_once;
    std::optional<int> runs_per_person;
    std::optional<std::string> memory;
    std::optional<std::string> run_time;
    std::optional<std::string> kernel_time;
    std::optional<std::string> idle_time;
};
void set_pool(const std::string& name, const std::vector<std::string>& devices, const RuleChanges& changes,
              Format format);
void drain_device(const std::string& label, bool draining, Format format);
void list_pools(Format format);
void remove_pool(const std::string& name, Format format);

void list_machines(Format format);
void make_join_code(MachineKind kind, Format format);
void list_join_codes(Format format);
void revoke_join_code(JoinCodeId id, Format format);
/// `kind` is needed only when a server and a PC have the same name.
void rename_machine(const std::string& name, std::optional<MachineKind> kind, const std::string& new_name,
                    Format format);
void remove_machine(const std::string& name, std::optional<MachineKind> kind, Format format);

struct AssignmentNames {
    std::optional<std::string> machine;
    std::optional<std::string> person;
    std::optional<std::string> pool;
    std::optional<std::string> device;
    std::optional<std::string> course;
    std::optional<std::string> section;
    std::optional<std::string> weekly;
};
void assign(const AssignmentNames& names, Format format);
void list_assignments(Format format);
void remove_assignment(const AssignmentNames& names, Format format);
void show_timetable(Format format);
void set_time_zone(const std::string& name, Format format);

} // namespace warproom::cli
