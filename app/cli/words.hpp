#pragma once

#include "app/cli/exit_status.hpp"
#include "core/protocol/names.hpp"

#include <span>

namespace warproom::cli {

/// The arguments of `run` or `shell` that have not been read yet.
class Words {
public:
    explicit Words(std::span<const std::string> words) : rest_(words) {}

    bool empty() const { return rest_.empty(); }
    const std::string& peek() const { return rest_.front(); }

    std::string take() {
        std::string word = peek();
        rest_ = rest_.subspan(1);
        return word;
    }

    bool take_flag(std::string_view name) { return !empty() && peek() == name && !take().empty(); }

    /// "NAME VALUE" or "NAME=VALUE".
    std::optional<std::string> take_option(const std::string& name) {
        if (!empty() && peek().starts_with(name + "=")) {
            return take().substr(name.size() + 1);
        }
        if (!take_flag(name)) {
            return std::nullopt;
        }
        if (empty()) {
            throw WrongUsage(name + " needs a value after it.");
        }
        return take();
    }

    std::optional<DevicePreference> take_device() {
        const auto word = take_option("--device");
        const auto device = word ? from_string<DevicePreference>(*word) : std::nullopt;
        if (word && !device) {
            throw WrongUsage("--device takes " + list_choices<DevicePreference>() + ", not '" + *word + "'.");
        }
        return device;
    }

private:
    std::span<const std::string> rest_;
};

} // namespace warproom::cli
