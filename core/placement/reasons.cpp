#include "core/placement/reasons.hpp"

#include <array>
#include <cstdio>
#include <tuple>

namespace warproom::placement {
namespace {

/// Predictions this close are the same.
constexpr double tie = 1.01;

double work_s(const Prediction& prediction) {
    return prediction.transfer_s + prediction.run_s;
}

/// Where it took both a queue and a fresh worker to lose the lead, the greater delay is the cause.
bool lost_by_being_busy(const Prediction& quick, const Prediction& chosen) {
    const double lead_s = work_s(chosen) - work_s(quick);
    const double queue_s = quick.queue_s - chosen.queue_s;
    const double start_s = quick.start_s - chosen.start_s;
    return work_s(quick) * tie < work_s(chosen) &&
           (queue_s >= lead_s || (queue_s >= start_s && queue_s + start_s >= lead_s));
}

/// Among those that were not chosen. Null if none has a prediction.
template <class Measure>
const Candidate* least_by(const PlacedRun& placed, Measure measure) {
    const Candidate* least = nullptr;
    for (std::size_t index = 1; index < placed.candidates.size(); ++index) {
        const Candidate& other = placed.candidates[index];
        if (other.prediction &&
            (least == nullptr || measure(*other.prediction) < measure(*least->prediction))) {
            least = &other;
        }
    }
    return least;
}

std::pair<Reason, std::string> compare(const PlacedRun& placed, const Candidate& rival,
                                       bool has_waited_for_it) {
    const Prediction& chosen = *placed.candidates.front().prediction;
    const Prediction& next = *rival.prediction;
    const std::string times = format_time(chosen.finish_s()) + ", against " + format_time(next.finish_s()) +
                              " on " + rival.device + ".";
    if (has_waited_for_it && (work_s(chosen) * tie < work_s(next) || next.finish_s() < chosen.finish_s())) {
        return {Reason::waited, "It waited " + format_time(placed.waited_s) + " for " + placed.device +
                                    ", though another device was free. From then it was predicted to take " +
                                    times};
    }
    if (chosen.basis == Basis::inference && next.finish_s() < chosen.finish_s()) {
        return {Reason::trial, "This program had never run on a device like " + placed.device +
                                   ", which might prove the quickest. It was predicted to take " + times};
    }
    const Candidate& quickest = *least_by(placed, work_s);
    if (const Prediction& quick = *quickest.prediction; lost_by_being_busy(quick, chosen)) {
        return {Reason::others_busy, quickest.device + " is quicker but was busy, so " + placed.device +
                                         " was predicted to finish first: in " +
                                         format_time(chosen.finish_s()) + ", against " +
                                         format_time(quick.finish_s()) + "."};
    }
    if (next.start_s > chosen.start_s &&
        next.finish_s() - next.start_s <= (chosen.finish_s() - chosen.start_s) * tie) {
        return {Reason::kept_worker, placed.device +
                                         " had kept a worker from the same person's last run, so it "
                                         "was predicted to finish first: in " +
                                         times};
    }
    if (next.finish_s() <= chosen.finish_s() * tie) {
        return {Reason::earliest, placed.device + " was predicted to finish as early as any: in " + times};
    }
    return {Reason::earliest, placed.device + " was predicted to finish first: in " + times};
}

} // namespace

void explain(PlacedRun& placed, const Circumstances& circumstances) {
    const Candidate* rival = least_by(placed, [](const Prediction& one) { return one.finish_s(); });
    if (circumstances.is_assigned) {
        placed.reason = Reason::assigned;
        placed.explanation = "The assignment names " + placed.device + ", so no other device was considered.";
    } else if (circumstances.is_named) {
        placed.reason = Reason::named;
        placed.explanation = "The run asked for " + placed.device + " by name.";
    } else if (rival == nullptr) {
        placed.reason = Reason::only;
        placed.explanation = "No device but " + placed.device + " could take it.";
    } else {
        std::tie(placed.reason, placed.explanation) =
            compare(placed, *rival, circumstances.awaited == placed.device);
        if (circumstances.awaited.value_or(placed.device) != placed.device) {
            placed.explanation.insert(0, "It gave up waiting for " + *circumstances.awaited + " after " +
                                             format_time(placed.waited_s) + ". ");
        }
        placed.explanation += " That rests on " + describe_basis(*placed.candidates.front().prediction) + ".";
    }
}

std::string format_time(double seconds) {
    const auto [value, unit] = seconds < 0.9995 && seconds > 0 ? std::pair(seconds * 1000, "ms")
                               : seconds < 120                 ? std::pair(seconds, "s")
                                                               : std::pair(seconds / 60, "min");
    const int decimals = value >= 9.95 || value == 0 ? 0 : value >= 0.995 ? 1 : 2;
    std::array<char, 40> text{};
    static_cast<void>(std::snprintf(text.data(), text.size(), "%.*f %s", decimals, value, unit));
    return text.data();
}

std::string describe_basis(const Prediction& prediction) {
    switch (prediction.basis) {
    case Basis::history:
        return std::to_string(prediction.runs) + (prediction.runs == 1 ? " run" : " runs") + " on this model";
    case Basis::inference:
        return "runs on other models";
    case Basis::calibration:
        return "calibration alone";
    case Basis::guess:
        break;
    }
    return "the device's size alone";
}

} // namespace warproom::placement
