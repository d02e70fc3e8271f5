#pragma once

// Secrets are read this way so that they stay out of the shell's history and the list of processes. Each call
// prompts on a terminal, reads one line of stdin, and throws WrongUsage if there is none.

#include <string>

namespace warproom::cli {

/// Skips empty lines, and drops the spaces around the answer.
std::string ask_word(const std::string& what);
/// Not shown as it is typed.
std::string ask_password(const std::string& what);
/// On a terminal it is asked twice.
std::string ask_new_password();

} // namespace warproom::cli
