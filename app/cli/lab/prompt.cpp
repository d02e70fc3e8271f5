#include "app/cli/lab/prompt.hpp"

#include "app/cli/exit_status.hpp"
#include "core/failure/failure.hpp"
#include "core/lab/naming.hpp"

#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>

namespace warproom::cli {
namespace {

bool is_terminal() {
    return ::isatty(STDIN_FILENO) != 0;
}

/// Turns the terminal's echo off, and back on even if Ctrl-C ends the program.
class HiddenTyping {
public:
    HiddenTyping() {
        ::tcgetattr(STDIN_FILENO, &usual);
        for (std::size_t index = 0; index < endings.size(); ++index) {
            handlers_.at(index) = std::signal(endings.at(index), restore_and_end);
        }
        termios hidden = usual;
        hidden.c_lflag = (hidden.c_lflag & ~tcflag_t{ECHO}) | ECHONL;
        hidden.c_cc[VSUSP] = _POSIX_VDISABLE; // a shell would resume it with the echo on
        ::tcsetattr(STDIN_FILENO, TCSANOW, &hidden);
    }
    HiddenTyping(const HiddenTyping&) = delete;
    HiddenTyping& operator=(const HiddenTyping&) = delete;
    ~HiddenTyping() {
        ::tcsetattr(STDIN_FILENO, TCSANOW, &usual);
        for (std::size_t index = 0; index < endings.size(); ++index) {
            std::signal(endings.at(index), handlers_.at(index));
        }
    }

private:
    static void restore_and_end(int signal) {
        ::tcsetattr(STDIN_FILENO, TCSAFLUSH, &usual);
        std::signal(signal, SIG_DFL);
        std::raise(signal);
    }

    static constexpr std::array endings{SIGINT, SIGQUIT, SIGTERM};
    static inline termios usual{};
    std::array<void (*)(int), endings.size()> handlers_{};
};

std::string ask_line(const std::string& what) {
    if (is_terminal()) {
        std::fputs((what + ": ").c_str(), stderr);
    }
    char text[4096];
    if (std::fgets(text, sizeof text, stdin) == nullptr) {
        throw WrongUsage("No " + folded(what) +
                         " was given. Type it when asked, or send it to stdin as a line.");
    }
    const std::string line = text;
    return line.substr(0, line.find_last_not_of("\r\n") + 1);
}

} // namespace

std::string ask_word(const std::string& what) {
    for (;;) {
        const std::string line = ask_line(what);
        if (const std::size_t first = line.find_first_not_of(" \t"); first != std::string::npos) {
            return line.substr(first, line.find_last_not_of(" \t") - first + 1);
        }
    }
}

std::string ask_password(const std::string& what) {
    if (!is_terminal()) {
        return ask_line(what);
    }
    const HiddenTyping hidden;
    return ask_line(what);
}

std::string ask_new_password() {
    std::string password = ask_password("New password");
    if (is_terminal() && ask_password("New password again") != password) {
        throw Failure(Cause::bad_input, "The two passwords differ, so nothing was changed. Try again.");
    }
    return password;
}

} // namespace warproom::cli
