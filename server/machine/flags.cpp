#include "server/machine/flags.hpp"

#include "core/failure/failure.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <charconv>

namespace warproom {

std::optional<int> parse_flags(const std::string& command, const std::string& description,
                               const std::vector<Flag>& flags, std::span<char*> arguments) {
    CLI::App app(description, command);
    app.set_version_flag("--version", WARPROOM_VERSION);
    for (const Flag& flag : flags) {
        const auto take = [&flag](const std::string& value) {
            try {
                flag.take(value);
            } catch (const Failure& failure) {
                throw CLI::ValidationError(flag.name, failure.what());
            }
        };
        if (flag.value.empty()) {
            app.add_flag_callback(flag.name, [take] { take({}); }, flag.help);
        } else {
            app.add_option_function<std::string>(flag.name, take, flag.help)->type_name(flag.value);
        }
    }
    try {
        app.parse(static_cast<int>(arguments.size()), arguments.data());
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    return std::nullopt;
}

int parse_whole_number(const std::string& text, int least, int most) {
    int value = 0;
    const char* end = text.data() + text.size();
    const auto [rest, error] = std::from_chars(text.data(), end, value);
    if (error != std::errc() || rest != end || value < least || value > most) {
        throw Failure(Cause::bad_input, "'" + text + "' is not a whole number from " + std::to_string(least) +
                                            " to " + std::to_string(most) + ".");
    }
    return value;
}

} // namespace warproom
