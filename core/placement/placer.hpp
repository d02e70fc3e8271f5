#pragma once

// Which device would finish a run first. It does no I/O and reads no clock, so the hub and a replay share it.

#include "core/placement/backlog.hpp"
#include "core/protocol/placement/routes.hpp"

#include <compare>
#include <map>

namespace warproom::placement {

/// What runs are compared by. Work that has not run yet is predicted from the latest that is most like it.
struct Work {
    std::string name;      ///< of the exercise or program
    std::string owner;     ///< empty for what a whole class runs
    std::string arguments; ///< a digest

    auto operator<=>(const Work&) const = default;
};

/// What a finished run took.
struct Observation {
    double device_s = 0;
    double host_s = 0; ///< holding its slot, beside the device's work and the transfers
    double bytes = 0;  ///< copied either way
};

/// All that is expected of a piece of work, on each model.
struct Outlook {
    struct OnModel {
        Span device;
        Basis basis = Basis::guess;
        int runs = 0;
    };

    std::vector<OnModel> models;
    double host_s = 0;
    double bytes = 0;
    double optimism = 0;       ///< about untried models, in standard deviations
    double least_device_s = 0; ///< on the quickest of its options
};

/// A device that a run could take.
struct Option {
    DeviceId device{};
    std::size_t model = 0;
    const Backlog* backlog = nullptr;
    bool is_free = false;    ///< it could start now, whatever the backlog says
    double least_wait_s = 0; ///< if not
    double start_s = 0;
    double seconds_a_byte = 0;
    double outside_share = 0; ///< of the device's time, taken by work that is not the lab's
};

struct Forecast {
    DeviceId device{};
    Prediction prediction;
    Demand demand;
    double hoped_finish_s = 0; ///< sooner than predicted, on a model that the work has yet to try
};

class Placer {
public:
    /// Work that takes less than `overhead_s` everywhere shows what launches cost, not how quick a device is.
    explicit Placer(double overhead_s = 0) : overhead_s_(overhead_s) {}

    /// A model is all the devices that can be taken to be equally quick. Adds or updates it, and gives its
    /// number. `slowness` is a time for the same work on each, in any unit.
    std::size_t describe_model(const std::string& name, double slowness, bool is_calibrated);

    Outlook outlook(const Work& work) const;
    void learn(const Work& work, std::size_t model, const Observation& observation);
    /// Brings what `learn` has been told to bear on other work. It takes a moment, so call it when idle.
    void digest();
    /// The models keep their numbers.
    void forget_work();

private:
    struct Model {
        std::string name;
        double slowness = 1;
        bool is_calibrated = false;
    };
    struct Profile {
        Timings timings;
        double host_s = 0;
        double bytes = 0;
        int runs = 0;
        std::uint64_t last_run = 0;
    };

    const Profile* most_like(const Work& work) const;

    double overhead_s_;
    std::vector<Model> models_;
    RunTimes run_times_;
    std::map<Work, Profile> profiles_;
    std::map<std::uint64_t, std::map<Work, Profile>::iterator> by_last_run_;
    std::uint64_t runs_ = 0;
    int refits_due_ = 0;
    double typical_host_s_ = 0;
};

/// The earliest finish first. Equals stay in their order.
std::vector<Forecast> rank(const Outlook& outlook, std::span<const Option> options, bool exclusive);

} // namespace warproom::placement
