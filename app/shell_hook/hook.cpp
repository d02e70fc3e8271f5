// Preloaded into every program of a `warproom shell`. A Makefile may name nvcc by its whole path, where no
// PATH can come between. So when one of a few programs starts, this turns it into `warproom stand-in`. It
// uses the C library alone, and costs any other program a few comparisons.

#include "app/shell_hook/variables.hpp"

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

namespace warproom::cli {
namespace {

bool is_one_of(const char* name, std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [name](const char* each) { return std::strcmp(name, each) == 0; });
}

bool has_stand_in(int count, char** arguments) {
    const char* slash = std::strrchr(arguments[0], '/');
    const char* name = slash != nullptr ? slash + 1 : arguments[0];
    if (is_one_of(name, {"ld", "ld.bfd", "ld.gold", "ld.lld"})) {
        return std::any_of(arguments, arguments + count, [](const char* word) {
            return word[0] == '@' || std::strstr(word, "_static") != nullptr;
        });
    }
    return is_one_of(name, {"nvcc", "nvidia-smi", "ncu", "nsys", "compute-sanitizer", "python", "python3"}) ||
           std::strncmp(name, "python3.", std::strlen("python3.")) == 0;
}

/// The GNU C library gives a constructor the program's arguments.
[[gnu::constructor]] void divert(int count, char** arguments) {
    if (count < 1 || !has_stand_in(count, arguments)) {
        return;
    }
    char* warproom = std::getenv(shell_variable);
    const char* stood_in = std::getenv(stood_in_variable);
    char program[PATH_MAX]{};
    if (warproom == nullptr || (stood_in != nullptr && std::strtol(stood_in, nullptr, 10) == ::getpid()) ||
        ::readlink("/proc/self/exe", program, sizeof program - 1) <= 0) {
        return;
    }
    char command[] = "stand-in";
    if (auto** words = static_cast<char**>(std::calloc(static_cast<std::size_t>(count) + 4, sizeof(char*)))) {
        words[0] = warproom;
        words[1] = command;
        words[2] = program;
        std::copy_n(arguments, count, words + 3);
        ::execv(warproom, words);
        std::free(words);
    }
}

} // namespace
} // namespace warproom::cli
