#pragma once

#include "core/home/files.hpp"
#include "core/lab/device_kind.hpp"

#include <vector>

namespace warproom::slurm {

/// slurm.toml, on the hub's machine. Whatever decides which code runs, here or on the cluster, comes from
/// there, and never over the network.
struct Site {
    std::string commands; ///< the folder of sbatch, squeue and scancel; empty for PATH
    std::string slurm_conf;
    std::vector<std::string> sbatch_flags;
    std::string setup; ///< shell commands that a job runs first
    std::string node = "warproom-node";
    std::vector<std::string> node_flags;
    DeviceKind device = DeviceKind::cuda;
    std::string logs; ///< a folder on the compute nodes; empty to keep none
    int poll_seconds = 10;
    int timeout_seconds = 30;
    int give_up_seconds = 900;
};

/// Throws Failure (bad_input), naming `file` and the line.
Site parse_site(std::string text, const Path& file);

} // namespace warproom::slurm
