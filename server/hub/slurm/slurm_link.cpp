#include "server/hub/slurm/slurm_link.hpp"

#include "core/failure/failure.hpp"
#include "core/protocol/secret.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"

namespace warproom {
namespace {

constexpr double idle_poll_seconds = 300;
constexpr double eager_poll_seconds = 2;

} // namespace

void SlurmLink::read_site() {
    try {
        const std::optional<std::string> text = read_file(site_file_);
        if (!text) {
            throw Failure(Cause::not_found, "The hub uses Slurm only once its machine has the file " +
                                                site_file_.string() +
                                                ". It may be empty; see docs/slurm.md.");
        }
        if (text != site_text_) {
            site_ = slurm::parse_site(*text, site_file_);
            site_text_ = text;
            listed_.reset();
        }
        site_problem_.reset();
    } catch (const Failure& failure) {
        site_problem_ = failure.what();
    }
}

void SlurmLink::note_problem(const std::optional<std::string>& problem) {
    if (std::exchange(slurm_problem_, problem) != problem) {
        problem ? log_warning(*problem) : log_info("Slurm answers again.");
    }
}

void SlurmLink::start(Kind kind, const slurm::Request& request) {
    kind_ = kind;
    try {
        call_.emplace(*site_, request);
    } catch (const Failure& failure) {
        note_problem(failure.what());
    }
}

SlurmLink::News SlurmLink::news() {
    const std::optional<Captured> answer = call_ ? call_->answer() : std::nullopt;
    if (!answer) {
        return {};
    }
    call_.reset();
    if (kind_ == Kind::submission) {
        return Submitted{job_name_, slurm::read_receipt(*answer)};
    }
    if (kind_ == Kind::cancellation) {
        note_problem(answer->status.succeeded() ? std::nullopt
                                                : std::optional(slurm::complaint_of("scancel", *answer)));
        return {};
    }
    try {
        return slurm::read_listing(*answer, prefix_);
    } catch (const Failure& failure) {
        note_problem(failure.what());
        return {};
    }
}

void SlurmLink::keep_only(const Listed& listed, const std::set<std::string>& live_names) {
    std::vector<std::int64_t> unwanted;
    for (const Sighting& sighting : listed) {
        if (needs_cancelling(sighting) && !live_names.contains(sighting.name)) {
            unwanted.push_back(sighting.id);
        }
    }
    needs_listing_ = !unwanted.empty();
    if (needs_listing_) {
        start(Kind::cancellation, slurm::cancellation(unwanted));
    } else {
        note_problem(std::nullopt);
    }
}

std::string SlurmLink::new_job_name() const {
    return prefix_ + random_secret().substr(0, 12);
}

void SlurmLink::submit(const std::string& job_name, const SlurmSettings& settings,
                       const std::string& join_code) {
    job_name_ = job_name;
    needs_listing_ = true;
    start(Kind::submission, slurm::submission(*site_, settings, job_name, join_code));
}

void SlurmLink::poll(Pace pace) {
    if (call_ || !site_) {
        return;
    }
    const double usual = site_->poll_seconds;
    const double interval = slurm_problem_                          ? usual
                            : needs_listing_ || pace == Pace::eager ? std::min(usual, eager_poll_seconds)
                            : pace == Pace::usual                   ? usual
                                                                    : std::max(usual, idle_poll_seconds);
    if (!listed_ || steady_now() >= *listed_ + interval) {
        listed_ = steady_now();
        start(Kind::listing, slurm::listing());
    }
}

} // namespace warproom
