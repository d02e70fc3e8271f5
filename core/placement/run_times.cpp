#include "core/placement/run_times.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace warproom::placement {
namespace {

// Before anything has run: how much logarithms of time differ between pieces of work, and between models for
// one piece beyond what calibration says. That counts for as much as this many pieces.
constexpr double work_spread = 1;
constexpr double model_spread = 0.8;
constexpr double prior_weight_of_mean = 1;
constexpr double prior_weight_of_covariance = 8;
/// Work this many standard deviations from the rest is of another size, not merely lucky on one model.
constexpr double outlying = 4;
/// A queue is not reckoned by the rare giant among new work.
constexpr double most_spread = 1.5;
/// On the quickest model, until some run has ended.
constexpr double first_guess_seconds = 0.01;
/// No time is known more closely than about 1%.
constexpr double least_variance = 1e-4;
/// The weight of the newest run, at least.
constexpr double least_gain = 0.15;
/// A time this far beyond the usual scatter shows that the work has changed, so its old times are dropped.
constexpr double least_jump = 1;

double upper_tail(double z) {
    return std::erfc(z / std::numbers::sqrt2) / 2;
}

} // namespace

double Span::mean_s() const {
    return median_s * std::exp(spread * spread / 2);
}

double Span::rest_s(double age_s) const {
    if (age_s <= 0 || median_s <= 0) {
        return std::max(mean_s(), age_s);
    }
    // A run that has outlasted all expectation is likely to overrun by as much again.
    const double overrun_s = age_s - median_s;
    const double z = std::log(age_s / median_s) / std::max(spread, 1e-6);
    return z > 5 ? overrun_s : std::max(overrun_s, mean_s() * upper_tail(z - spread) / upper_tail(z) - age_s);
}

void Timings::add(std::size_t model, double seconds) {
    const auto own = std::ranges::find(models_, model, &OnModel::model);
    if (own == models_.end()) {
        models_.push_back({model, std::log(seconds), 1});
        return;
    }
    const double error = std::log(seconds) - own->log_s;
    const bool has_changed = std::abs(error) > least_jump + 3 * std::sqrt(variance_);
    const double scatter = has_changed ? least_jump / 2 : error;
    variance_ = std::lerp(variance_, scatter * scatter / 2, std::max(1.0 / ++repeats_, least_gain));
    if (has_changed) {
        models_ = {{model, std::log(seconds), 1}};
    } else {
        own->log_s += error * std::max(1.0 / ++own->runs, least_gain);
    }
}

int Timings::runs_on(std::size_t model) const {
    const auto found = std::ranges::find(models_, model, &OnModel::model);
    return found != models_.end() ? found->runs : 0;
}

void RunTimes::Belief::observe(std::size_t model, double value, double variance) {
    const std::size_t count = mean.size();
    const auto row = std::span(covariance).subspan(model * count, count);
    const std::vector<double> shared(row.begin(), row.end());
    const double total = shared[model] + variance;
    const double surprise = value - mean[model];
    for (std::size_t one = 0; one < count; ++one) {
        mean[one] += shared[one] / total * surprise;
        for (std::size_t other = 0; other < count; ++other) {
            covariance[one * count + other] -= shared[one] * shared[other] / total;
        }
    }
}

RunTimes::Belief RunTimes::prior() const {
    const std::size_t count = log_slowness_.size();
    const double level =
        has_level_ ? level_ : std::log(first_guess_seconds) - std::ranges::min(log_slowness_);
    Belief belief{log_slowness_,
                  std::vector(count * count, std::max(work_spread * work_spread, level_variance_))};
    for (std::size_t model = 0; model < count; ++model) {
        belief.mean[model] += level;
        belief.covariance[model * count + model] += model_spread * model_spread;
    }
    return belief;
}

void RunTimes::set_slowness(std::size_t model, double slowness) {
    log_slowness_.resize(std::max(log_slowness_.size(), model + 1));
    log_slowness_[model] = std::log(slowness);
    all_work_ = prior();
}

RunTimes::Belief RunTimes::given(const Timings& timings) const {
    Belief belief = all_work_;
    double size_variance = timings.models().empty() ? 0 : HUGE_VAL;
    for (const Timings::OnModel& timed : timings.models()) {
        const double usual = std::sqrt(belief.covariance[timed.model * (belief.mean.size() + 1)]);
        const double excess =
            std::max(std::abs(timed.log_s - belief.mean[timed.model]) - outlying * usual, 0.0);
        size_variance = std::min(size_variance, 8 * excess * excess);
    }
    for (double& shared : belief.covariance) {
        shared += size_variance;
    }
    for (const Timings::OnModel& timed : timings.models()) {
        belief.observe(timed.model, timed.log_s, least_variance + timings.variance() / timed.runs);
    }
    return belief;
}

void RunTimes::refit(std::span<const Timings* const> work, double least_s) {
    const std::size_t count = log_slowness_.size();
    double levels = 0;
    double squares = 0;
    double timed_count = 0;
    for (const Timings* timings : work) {
        for (const Timings::OnModel& timed : timings->models()) {
            const double level = timed.log_s - log_slowness_[timed.model];
            levels += level;
            squares += level * level;
            ++timed_count;
        }
    }
    if (timed_count == 0) {
        return;
    }
    level_ = levels / timed_count;
    level_variance_ = squares / timed_count - level_ * level_;
    if (!std::exchange(has_level_, true)) {
        all_work_ = prior();
    }
    Belief fitted = prior();
    // One class's small programs on one model, and another's large ones on another, say nothing of the
    // models.
    std::vector<Belief> beliefs;
    for (const Timings* timings : work) {
        const auto is_telling = [&](const Timings::OnModel& timed) {
            return std::exp(timed.log_s) >= least_s;
        };
        if (timings->models().size() > 1 && std::ranges::any_of(timings->models(), is_telling)) {
            beliefs.push_back(given(*timings));
        }
    }
    const auto pieces = static_cast<double>(beliefs.size());
    for (double& mean : fitted.mean) {
        mean *= prior_weight_of_mean / (prior_weight_of_mean + pieces);
    }
    for (const Belief& belief : beliefs) {
        for (std::size_t model = 0; model < count; ++model) {
            fitted.mean[model] += belief.mean[model] / (prior_weight_of_mean + pieces);
        }
    }
    for (std::size_t cell = 0; cell < count * count; ++cell) {
        const std::size_t one = cell / count;
        const std::size_t other = cell % count;
        double sum = fitted.covariance[cell] * prior_weight_of_covariance;
        for (const Belief& belief : beliefs) {
            sum += belief.covariance[cell] +
                   (belief.mean[one] - fitted.mean[one]) * (belief.mean[other] - fitted.mean[other]);
        }
        fitted.covariance[cell] = sum / (prior_weight_of_covariance + pieces);
    }
    all_work_ = std::move(fitted);
}

std::vector<Span> RunTimes::predict(const Timings& timings) const {
    const Belief belief = given(timings);
    const std::size_t count = belief.mean.size();
    std::vector<Span> spans;
    spans.reserve(count);
    for (std::size_t model = 0; model < count; ++model) {
        const double variance = std::max(belief.covariance[model * count + model], 0.0) + timings.variance();
        spans.push_back({std::exp(belief.mean[model]), std::min(std::sqrt(variance), most_spread)});
    }
    return spans;
}

} // namespace warproom::placement
