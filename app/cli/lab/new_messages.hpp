#pragma once

// How a student who lives in a terminal gets the instructor's messages.

#include "core/home/settings.hpp"
#include "core/lab/records.hpp"

#include <thread>

namespace warproom::cli {

/// Prints on stderr those that this sign-in has not shown yet. With none, it touches no file.
void show_new_messages(const Home& home, const SignIn& sign_in, const std::vector<Message>& messages,
                       bool mid_line = false) noexcept;

/// Asks for new ones every few seconds, and shows them, until the thread is destroyed.
std::jthread follow_messages(const Home& home);

} // namespace warproom::cli
