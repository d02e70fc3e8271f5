#pragma once

#include "core/protocol/statistics/routes.hpp"
#include "gpu/transport/hub/hub_client.hpp"

#include <map>

namespace warproom::statistics {

/// The command line of `warproom stats`.
struct Request {
    std::string command = "summary"; ///< or "graph", for the name of one
    std::optional<Statistic> graph;
    std::string login;
    std::map<std::string, std::string> options; ///< a flag's value is empty

    bool has(const std::string& option) const { return options.contains(option); }
    std::optional<std::string> value(const std::string& option) const;
    /// From 1 to `most`.
    int count(const std::string& option, int usual, int most) const;
};

/// Throws std::invalid_argument, as do the others here for a value that is wrong in itself.
Request parse(const std::vector<std::string>& words);

/// Looks up the names that the options give. Throws Failure (not_found).
api::UseFilter filter_of(const Request& request, HubClient& hub);

} // namespace warproom::statistics
