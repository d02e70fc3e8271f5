#pragma once

#include "app/exercise/options.hpp"
#include "app/lab_access/lab_access.hpp"
#include "core/protocol/coursework/routes.hpp"

namespace warproom::exercise {

/// The hub, as the commands of exercises and marks use it.
class Lab {
public:
    /// Starts the embedded lab, if that is this user's.
    Lab();
    /// With --term, `releases` are those of that archived term.
    explicit Lab(const Options& options);

    /// With this PC's voucher, where the request takes one.
    template <class Request>
    typename Request::Reply call(const Request& request) {
        for (int failures = 0;; ++failures) {
            try {
                if constexpr (requires { request.voucher; }) {
                    Request vouched = request;
                    vouched.voucher = access_.voucher();
                    return client_.call(vouched);
                } else {
                    return client_.call(request);
                }
            } catch (const Failure& failure) {
                pause_after(failure, failures);
            }
        }
    }

    /// Whether calls outlast a restart of the hub. For requests that count once however often they are sent.
    void insist(bool insists) { insists_ = insists; }

    /// Names this hub and the person who is signed in.
    const std::string& account();

    /// As they were when first asked for.
    const api::MyExercises& my_exercises();
    /// Empty if no such exercise is theirs. Throws Failure if several are, and no option chooses.
    std::optional<api::MyExercise> find_mine(const std::string& id, const Options& options);

    /// Of those that the person teaches, likewise.
    const api::Releases& releases();
    std::optional<Release> find_release(const std::string& id, const Options& options);
    /// The one that the first operand names. Throws Failure (not_found).
    Release release(const Options& options);

private:
    /// Throws it again unless the hub may yet come back.
    void pause_after(const Failure& failure, int failures) const;

    LabAccess access_;
    HubClient client_;
    bool insists_ = false;
    std::string account_;
    std::optional<api::MyExercises> mine_;
    std::optional<api::Releases> releases_;
};

/// Throws Failure (not_found).
const MarkRow& row_of(const api::Grid& grid, const std::string& login);

/// For JSON, whose numbers here have only six digits unless they are whole.
std::optional<std::int64_t> whole_seconds(std::optional<Timestamp> time);

} // namespace warproom::exercise
