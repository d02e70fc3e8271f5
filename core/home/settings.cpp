#include "core/home/settings.hpp"

#include "core/failure/failure.hpp"
#include "core/failure/guarded_toml.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>

namespace warproom {
namespace {

class SettingsFile {
public:
    static std::optional<SettingsFile> read(const Path& file) {
        auto content = read_file(file);
        if (!content) {
            return std::nullopt;
        }
        SettingsFile settings(file);
        if (content->find('\0') != std::string::npos) {
            throw settings.broken(1, "this is not UTF-8 text");
        }
        // Text pasted from mail or a web page brings non-breaking spaces with it.
        for (std::size_t at = 0; (at = content->find("\u00A0", at)) != std::string::npos;) {
            content->replace(at, 2, " ");
        }
        try {
            settings.table_ = toml::parse(*content);
        } catch (const toml::parse_error& error) {
            throw settings.broken(error.source().begin.line, std::string(error.description()));
        }
        return settings;
    }

    std::string text(const std::string& key) const {
        const std::string value = find(key).value_or(std::string());
        const auto first = value.find_first_not_of(" \t");
        if (first == std::string::npos) {
            throw wrong(key, "text in quotes");
        }
        return value.substr(first, value.find_last_not_of(" \t") - first + 1);
    }

    bool has(const std::string& key) const { return table_.contains(key); }

    HubAddress hub() const { return {text("host"), port(), fingerprint()}; }

private:
    explicit SettingsFile(Path file) : file_(std::move(file)) {}

    int port() const {
        auto number = find("port").value_exact<std::int64_t>().value_or(0);
        if (const auto quoted = find("port").value_exact<std::string>();
            quoted && quoted->find_first_not_of("0123456789 ") == std::string::npos) {
            number = std::strtol(quoted->c_str(), nullptr, 10);
        }
        if (number < 1 || number > 65535) {
            throw wrong("port", "a number from 1 to 65535");
        }
        return static_cast<int>(number);
    }

    /// Certificate tools print fingerprints in capitals, with colons.
    std::string fingerprint() const {
        std::string digits = text("fingerprint");
        std::erase(digits, ':');
        std::ranges::transform(digits, digits.begin(), [](unsigned char c) { return std::tolower(c); });
        if (digits.size() != 64 || digits.find_first_not_of("0123456789abcdef") != std::string::npos) {
            throw wrong("fingerprint", "64 hexadecimal digits");
        }
        return digits;
    }

    const toml::node& find(const std::string& key) const {
        const toml::node* value = table_.get(key);
        if (value == nullptr) {
            throw Failure(Cause::bad_input, file_.string() + " has no line '" + key +
                                                " = ...'. Add it, or delete the file and use a new code.");
        }
        return *value;
    }

    Failure wrong(const std::string& key, const std::string& expected) const {
        return broken(find(key).source().begin.line, "'" + key + "' must be " + expected);
    }

    Failure broken(std::size_t line, const std::string& fault) const {
        return {Cause::bad_input, file_.string() + ", line " + std::to_string(line) + ": " + fault +
                                      ". Correct it, or delete the file and use a new code."};
    }

    Path file_;
    toml::table table_;
};

std::string line(const char* key, const std::string& value) {
    std::ostringstream text;
    text << key << " = " << toml::toml_formatter(toml::value(value), toml::format_flags::none) << '\n';
    return text.str();
}

std::string lines(const HubAddress& hub) {
    return line("host", hub.host) + "port = " + std::to_string(hub.port) + "\n" +
           line("fingerprint", hub.fingerprint);
}

} // namespace

Path sign_in_file(const Home& home) {
    return home.settings_folder() / "sign-in.toml";
}

std::optional<SignIn> read_sign_in(const Home& home) {
    const auto settings = SettingsFile::read(sign_in_file(home));
    if (!settings) {
        return std::nullopt;
    }
    HubAddress hub = settings->hub();
    return SignIn{std::move(hub), settings->text("token"),
                  settings->has("login") ? std::optional(settings->text("login")) : std::nullopt};
}

void write_sign_in(const Home& home, const SignIn& sign_in) {
    read_sign_in(home); // refuses a broken file
    write_file(sign_in_file(home), "# The hub that you are signed in to. Keep the token to yourself.\n" +
                                       lines(sign_in.hub) + line("token", sign_in.token) +
                                       (sign_in.login ? line("login", *sign_in.login) : ""));
}

void remove_sign_in(const Home& home) {
    std::error_code error;
    if (read_sign_in(home) && !std::filesystem::remove(sign_in_file(home), error) && error) {
        throw system_failure(Cause::internal, "Could not remove " + sign_in_file(home).string(),
                             error.value());
    }
}

Path machine_hub_file(const Home& home) {
    return home.machine_folder() / "hub.toml";
}

std::optional<HubAddress> read_machine_hub(const Home& home) {
    const auto settings = SettingsFile::read(machine_hub_file(home));
    if (!settings) {
        return std::nullopt;
    }
    return settings->hub();
}

void write_machine_hub(const Home& home, const HubAddress& hub) {
    read_machine_hub(home); // refuses a broken file
    write_file(machine_hub_file(home), "# The hub that this machine is enrolled with.\n" + lines(hub),
               Readers::everyone);
}

} // namespace warproom
