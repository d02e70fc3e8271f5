#pragma once

// The keeper, `warproom-job --step`, is the first process in a step's sandbox. It lays out the folder, starts
// the command, and is the witness of how that ended. It talks to the runner on its descriptor 3.

#include "core/protocol/job_messages.hpp"
#include "gpu/transport/socket.hpp"

namespace warproom::job {

/// After the folder's files.
struct Launch {
    Step step;
    bool is_confined = false;
    int most_tasks = 0;
};
/// The command is killed a second after an Interrupt.
using KeeperOrder = std::variant<FilePart, Launch, Interrupt>;

/// Followed by two listeners, which stand in for a launcher and for the node's port.
struct Listening {
    int port = 0;
};
/// Once nothing of the command is left, and after the files that the step returns.
struct Exited {
    std::optional<int> code;
    int signal = 0;
    double wall_s = 0;
    std::optional<EndRun> ending; ///< if the keeper ended it, or could not start it
    std::vector<std::string> left_out;
};
using KeeperNotice = std::variant<Listening, FilePart, Exited>;

/// Keeps one step. Throws Failure.
void keep_step(const Socket& runner);

} // namespace warproom::job
