#include "core/placement/placer.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace warproom::placement {
namespace {

/// An untried model is given the benefit of this many standard deviations, or it would stay untried.
constexpr double optimism = 0.8;
constexpr int refits_after_news = 2;
/// A trial pays only if the work comes again, so it earns that benefit over this many runs.
constexpr double runs_to_earn_trials = 4;
constexpr std::size_t most_profiles = 20'000;
/// The models are compared over this much of the latest work.
constexpr std::size_t most_compared = 256;
constexpr double least_seconds = 1e-6;
constexpr int refits_after_reset = 20;
constexpr double host_spread = 0.3;
constexpr double newest_runs_weight = 0.4;

Forecast forecast(const Outlook& outlook, const Option& option, bool exclusive, double scale) {
    const auto& [unscaled, basis, runs] = outlook.models.at(option.model);
    const Span device{unscaled.median_s * scale, unscaled.spread};
    const double wait_s =
        option.is_free ? 0 : std::max(option.backlog->wait_s(exclusive), option.least_wait_s);
    const auto predict = [&](double device_s) {
        return Prediction{.queue_s = wait_s + option.backlog->sharing_s(device_s, wait_s, exclusive) +
                                     option.outside_share * device_s,
                          .start_s = option.start_s,
                          .transfer_s = outlook.bytes * option.seconds_a_byte,
                          .run_s = outlook.host_s + device_s,
                          .basis = basis,
                          .runs = runs};
    };
    const Prediction likely = predict(device.median_s);
    const double whole_s = likely.transfer_s + likely.run_s;
    const double share = device.median_s / whole_s;
    // The rest of the run varies too, but less than a device's time that is only inferred.
    const Span whole{whole_s, std::lerp(host_spread, device.spread, share)};
    const double hoped_s =
        device.median_s * std::exp(basis == Basis::inference ? -outlook.optimism * device.spread : 0);
    return {option.device, likely, {whole, share, exclusive}, predict(hoped_s).finish_s()};
}

} // namespace

std::size_t Placer::describe_model(const std::string& name, double slowness, bool is_calibrated) {
    const auto number =
        static_cast<std::size_t>(std::ranges::find(models_, name, &Model::name) - models_.begin());
    if (number == models_.size()) {
        models_.emplace_back();
    } else if (models_[number].slowness == slowness && models_[number].is_calibrated == is_calibrated) {
        return number;
    }
    models_[number] = {name, slowness, is_calibrated};
    run_times_.set_slowness(number, slowness);
    refits_due_ = refits_after_reset;
    return number;
}

/// The same arguments say more than the same owner does.
const Placer::Profile* Placer::most_like(const Work& work) const {
    if (const auto own = profiles_.find(work); own != profiles_.end()) {
        return &own->second;
    }
    const Profile* best = nullptr;
    std::tuple<bool, bool, std::uint64_t> most;
    for (auto other = profiles_.lower_bound({work.name});
         other != profiles_.end() && other->first.name == work.name; ++other) {
        const std::tuple likeness(other->first.arguments == work.arguments, other->first.owner == work.owner,
                                  other->second.last_run);
        if (best == nullptr || likeness > most) {
            best = &other->second;
            most = likeness;
        }
    }
    return best;
}

Outlook Placer::outlook(const Work& work) const {
    const Profile unknown{.host_s = typical_host_s_};
    const Profile* like = most_like(work);
    const Profile& profile = like != nullptr ? *like : unknown;
    Outlook outlook{.host_s = profile.host_s,
                    .bytes = profile.bytes,
                    .optimism = optimism * std::min(profile.runs / runs_to_earn_trials, 1.0)};
    // Work that has not run may be heavy, and must not go to a far slower device to save a moment.
    outlook.least_device_s = profiles_.contains(work) ? 0 : 2 * overhead_s_;
    for (const Span& span : run_times_.predict(profile.timings)) {
        const std::size_t model = outlook.models.size();
        const int runs = profile.timings.runs_on(model);
        const Basis basis = runs > 0                       ? Basis::history
                            : like != nullptr              ? Basis::inference
                            : models_[model].is_calibrated ? Basis::calibration
                                                           : Basis::guess;
        outlook.models.push_back({span, basis, runs});
    }
    return outlook;
}

void Placer::learn(const Work& work, std::size_t model, const Observation& observation) {
    const auto [entry, is_new] = profiles_.try_emplace(work);
    Profile& profile = entry->second;
    const double weight = is_new ? 1 : newest_runs_weight;
    const bool is_news = profile.timings.runs_on(model) == 0;
    profile.timings.add(model, std::max(observation.device_s, least_seconds));
    profile.host_s = std::lerp(profile.host_s, observation.host_s, weight);
    profile.bytes = std::lerp(profile.bytes, observation.bytes, weight);
    // A program that sat waiting for its person must not set what is expected of all new ones.
    typical_host_s_ = std::lerp(typical_host_s_, std::min(observation.host_s, 1.0), runs_ == 0 ? 1 : 0.1);

    ++profile.runs;
    by_last_run_.erase(profile.last_run);
    profile.last_run = ++runs_;
    by_last_run_[profile.last_run] = entry;
    if (profiles_.size() > most_profiles) {
        profiles_.erase(by_last_run_.extract(by_last_run_.begin()).mapped());
    }
    if (is_news || runs_ % 64 == 0) {
        refits_due_ = std::max(refits_due_, refits_after_news);
    }
}

void Placer::digest() {
    if (refits_due_ == 0) {
        return;
    }
    std::vector<const Timings*> latest;
    for (auto run = by_last_run_.rbegin(); run != by_last_run_.rend() && latest.size() < most_compared;
         ++run) {
        latest.push_back(&run->second->second.timings);
    }
    for (; refits_due_ > 0; --refits_due_) {
        run_times_.refit(latest, overhead_s_);
    }
}

void Placer::forget_work() {
    const std::vector<Model> models = std::move(models_);
    *this = Placer(overhead_s_);
    for (const Model& model : models) {
        describe_model(model.name, model.slowness, model.is_calibrated);
    }
}

std::vector<Forecast> rank(const Outlook& outlook, std::span<const Option> options, bool exclusive) {
    double quickest_s = HUGE_VAL;
    for (const Option& option : options) {
        quickest_s = std::min(quickest_s, outlook.models.at(option.model).device.median_s);
    }
    const double scale = std::max(outlook.least_device_s / quickest_s, 1.0);
    std::vector<Forecast> forecasts;
    forecasts.reserve(options.size());
    for (const Option& option : options) {
        const Forecast one = forecast(outlook, option, exclusive, scale);
        forecasts.insert(
            std::ranges::upper_bound(forecasts, one.hoped_finish_s, {}, &Forecast::hoped_finish_s), one);
    }
    return forecasts;
}

} // namespace warproom::placement
