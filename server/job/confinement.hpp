#pragma once

// What a keeper does to hold in the processes of its step, beyond the sandbox's namespaces.

#include "core/protocol/job_messages.hpp"

namespace warproom::job {

/// Puts this process out of its children's reach, and limits them and their system calls. Throws Failure.
void confine_step(Way way, int most_tasks);

/// Why the step must be ended, if the processes below this one take more of the server than a step may.
std::optional<EndRun> find_excess(int most_tasks, bool is_confined);

EndRun out_of_memory();

/// Kills and reaps every process below this one, which must be their reaper.
void end_descendants();

} // namespace warproom::job
