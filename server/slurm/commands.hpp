#pragma once

// What the hub says to Slurm, and how it reads the answers. Nothing here runs anything.

#include "core/lab/slurm/rules.hpp"
#include "core/process/capture.hpp"
#include "server/slurm/site.hpp"

namespace warproom::slurm {

/// A command of Slurm's, with no shell between it and us.
struct Request {
    std::string program;
    std::vector<std::string> arguments;
    std::string input;
};

/// The join code is in the script, which sbatch reads from its input.
Request submission(const Site& site, const SlurmSettings& settings, const std::string& job_name,
                   const std::string& join_code);
/// Of all the jobs of the hub's Unix user, and those that ended lately.
Request listing();
Request cancellation(const std::vector<std::int64_t>& ids);

struct Receipt {
    std::optional<std::int64_t> id;
    bool is_refusal = false; ///< with neither, Slurm may or may not have the job
    std::string complaint;
};
Receipt read_receipt(const Captured& answer);

/// The jobs whose names start with `prefix`. Throws Failure, with squeue's words.
std::vector<Sighting> read_listing(const Captured& answer, const std::string& prefix);

/// One line, on a command that has failed.
std::string complaint_of(const std::string& program, const Captured& answer);

} // namespace warproom::slurm
