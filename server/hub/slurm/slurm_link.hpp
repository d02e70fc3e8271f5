#pragma once

#include "server/slurm/slurm_call.hpp"

#include <set>
#include <variant>

namespace warproom {

/// The hub's dealings with Slurm, one command at a time. So a listing always shows the effect of every
/// submission before it. No member waits for Slurm.
class SlurmLink {
public:
    struct Submitted {
        std::string job_name;
        slurm::Receipt receipt;
    };
    using Listed = std::vector<Sighting>;
    using News = std::variant<std::monostate, Submitted, Listed>;

    /// The names of this hub's jobs start with `prefix`.
    SlurmLink(Path site_file, std::string prefix)
        : site_file_(std::move(site_file)), prefix_(std::move(prefix)) {}

    /// Takes in any change to the site's file. Until that has been sound once, nothing is run.
    void read_site();
    DeviceKind device() const { return site_ ? site_->device : DeviceKind::cuda; }
    std::optional<std::string> problem() const { return site_problem_ ? site_problem_ : slurm_problem_; }

    /// Of a command that has ended since the last call.
    News news();
    /// Cancels the jobs in the listing that are not among these.
    void keep_only(const Listed& listed, const std::set<std::string>& live_names);
    /// Whether there may be a job to cancel.
    bool is_unsettled() const { return needs_listing_ || call_; }
    void unsettle() { needs_listing_ = true; }

    bool can_submit() const { return !is_unsettled() && !problem(); }
    std::string new_job_name() const;
    void submit(const std::string& job_name, const SlurmSettings& settings, const std::string& join_code);

    enum class Pace { idle, usual, eager };
    /// Lists the jobs, if it is time to.
    void poll(Pace pace);

private:
    enum class Kind { listing, submission, cancellation };

    void start(Kind kind, const slurm::Request& request);
    void note_problem(const std::optional<std::string>& problem);

    Path site_file_;
    std::string prefix_;
    std::optional<std::string> site_text_;
    std::optional<slurm::Site> site_;
    std::optional<std::string> site_problem_;
    std::optional<std::string> slurm_problem_;

    std::optional<slurm::SlurmCall> call_;
    Kind kind_ = Kind::listing;
    std::string job_name_;
    bool needs_listing_ = true;
    std::optional<double> listed_; ///< on the steady clock
};

} // namespace warproom
