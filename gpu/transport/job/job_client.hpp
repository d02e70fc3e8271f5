#pragma once

#include "core/protocol/job.hpp"
#include "core/protocol/ticket.hpp"

#include <functional>
#include <memory>
#include <stop_token>
#include <string_view>

namespace warproom::job {

enum class Stream { output, errors };

/// Joins a step to a person, in place of the strings in its result.
struct Console {
    std::function<void(Stream, std::string_view)> show;
    int input = -1; ///< a descriptor to read for the step's stdin, or none
    /// Whenever this descriptor is readable, `take_signal` is called. A signal other than 0 goes to the
    /// program, which is killed a second later; the step is then `cancelled`.
    int interruptions = -1;
    std::function<int()> take_signal;
};

/// One job on a node. It holds the ticket's slot for as long as it lives, and every call blocks.
///
///     JobClient job(admission);
///     job.send({{"add.cu", source}});
///     if (job.build({.sources = {"add.cu"}}).report.outcome == Outcome::ok) {
///         const StepResult test = job.run({.command = {built_program, "100"}, .time_limit_s = 20}, input);
///     }
///
/// A Failure (bad_input) is about the files or the request. Any other is a failure of the lab, as is a result
/// whose outcome says so. After a Failure the job is over. The node's record of the run has the last step's
/// outcome, and the sums of the steps' figures.
class JobClient {
public:
    /// Returns once the node has given it its slot. `stop` makes any call throw within a moment.
    explicit JobClient(const Admission& admission, std::stop_token stop = {});
    /// Ends the job, and whatever step is running.
    ~JobClient();

    const DeviceDescription& device() const;
    /// In the node, after the hub's queue.
    double queue_s() const;

    /// Adds to the job's folder, in place of any files with the same paths.
    void send(const std::vector<File>& files);

    /// On success the program is added to the job's folder. The compiler's messages are in `errors`.
    StepResult build(const Build& build);
    StepResult build(const Build& build, const Console& console);

    StepResult run(const Step& step, std::string_view input = {});
    StepResult run(const Step& step, const Console& console);

    /// Whether the node has ended the whole job, at the ticket's time limit or on the hub's order. The last
    /// result says why.
    bool has_ended() const;

private:
    class Connection;
    std::unique_ptr<Connection> connection_;
};

} // namespace warproom::job
