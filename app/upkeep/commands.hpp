#pragma once

#include "app/cli/exit_status.hpp"
#include "app/cli/open_lab.hpp"
#include "core/protocol/upkeep/routes.hpp"

#include <map>

namespace warproom::upkeep {

/// What follows a command's words.
struct Arguments {
    std::vector<std::string> operands;
    std::multimap<std::string, std::string> options; ///< a switch has an empty value

    bool has(const std::string& option) const { return options.contains(option); }
    std::vector<std::string> all(const std::string& option) const;
    /// The last that was given.
    std::optional<std::string> value(const std::string& option) const;
};

/// This user's. Root without a sign-in, as under cron or certbot, speaks as the hub that systemd runs.
Home asking_home();

/// "2026-10-25", by this machine's clock.
std::string day_of(Timestamp time, const char* form = "%Y-%m-%d");
/// "1 run", "2 runs"
std::string counted(std::int64_t count, const std::string& one, const std::string& many = {});
/// Throws Failure unless it can be read.
std::string read_given_file(const std::string& file);

void back_up(const Arguments& arguments);
void restore(const Arguments& arguments);

void list_terms(const Arguments& arguments);
void archive_term(const Arguments& arguments);
void recall_student(const Arguments& arguments);

void show_certificate(const Arguments& arguments);
void use_certificate(const Arguments& arguments);
void remove_certificate(const Arguments& arguments);
void renew_certificate(const Arguments& arguments);

void show_directory(const Arguments& arguments);
void use_directory(const Arguments& arguments);
void remove_directory(const Arguments& arguments);
void find_in_directory(const Arguments& arguments);
void adopt_directory(const Arguments& arguments);

} // namespace warproom::upkeep
