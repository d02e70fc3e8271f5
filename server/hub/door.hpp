#pragma once

#include "server/hub/https_server.hpp"

#include <map>

namespace warproom {

/// Counts what peers hold of the hub, and words the refusal when they ask for more.
class Door {
public:
    /// Gives back what was taken when the last copy goes.
    using Pass = std::shared_ptr<void>;
    /// With a refusal, the pass is for the moment that it takes to say so. With neither, hang up at once.
    struct Entry {
        Pass pass;
        std::optional<Answer> refusal;
    };

    static constexpr std::size_t usual_body = 256 * 1024;
    static constexpr std::uint32_t largest_header = 8 * 1024;

    /// Raises the limit on open files, or lowers `limits` to fit it.
    explicit Door(ConnectionLimits limits);

    /// More than `usual_body` for the routes that take files.
    static std::size_t largest_body(std::string_view method, std::string_view target);

    /// The refusal for a caller that names another version of the protocol. One that names none is served.
    static std::optional<Answer> check_version(std::string_view named);

    Entry admit_connection(const std::string& address);
    /// For as long as the body is on its way.
    Entry admit_body(const std::string& address, std::size_t bytes);
    Entry admit_stream(PersonId person);

private:
    /// Amounts by holder, and their sum.
    struct Tally {
        std::size_t of(const std::string& holder) const;
        Pass take(const std::string& holder, std::size_t amount);

        std::map<std::string, std::size_t> held;
        std::size_t sum = 0;
    };

    Answer refuse(int status, const std::string& message);

    std::size_t most_connections_;
    std::size_t most_per_address_;
    Tally connections_;
    Tally refused_;
    Tally bodies_;
    Tally streams_;
    double quiet_until_ = 0;
};

} // namespace warproom
