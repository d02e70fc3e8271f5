#include "server/agent/errand_runner.hpp"

#include "core/home/installation.hpp"
#include "core/protocol/json.hpp"
#include "core/protocol/overhead/routes.hpp"
#include "server/machine/service.hpp"

#include <csignal>

namespace warproom {

void ErrandRunner::follow(const HubAddress& hub, const std::optional<std::string>& token) noexcept {
    try {
        if (child_ && child_->wait_for({})) {
            child_.reset();
        }
        if (!token || *token == taken_) {
            return;
        }
        taken_ = *token;
        log_info("Measuring overhead, as an instructor has asked.");
        // The token stays off the command line, which every user can read.
        child_.emplace(Command{.program = installed_program("warproom-overhead"),
                               .arguments = {"errand", to_json(hub)},
                               .environment = {{errand_variable, *token}},
                               .input = Redirect::null(),
                               .grouping = Grouping::own_group,
                               .parent_death_signal = SIGKILL});
    } catch (const std::exception& failure) {
        log_warning(failure.what());
    }
}

} // namespace warproom
