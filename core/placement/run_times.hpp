#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace warproom::placement {

/// A time that is not known exactly. Its logarithm is taken to be normal.
struct Span {
    double median_s = 0;
    double spread = 0; ///< the standard deviation of the logarithm

    double mean_s() const;
    /// What is likely left of it, once this much has gone by.
    double rest_s(double age_s) const;
};

/// How long one piece of work has taken, on each model of device that it has used.
class Timings {
public:
    struct OnModel {
        std::size_t model = 0;
        double log_s = 0;
        int runs = 0;
    };

    void add(std::size_t model, double seconds);

    const std::vector<OnModel>& models() const { return models_; }
    int runs_on(std::size_t model) const;
    /// Of the logarithm, from one run to the next.
    double variance() const { return variance_; }

private:
    std::vector<OnModel> models_;
    double variance_ = 0;
    int repeats_ = 0;
};

/// How the models of device compare over all work, and which of them are alike. From the models on which a
/// piece of work has been timed, it predicts the others.
///
/// The logarithms of one piece's times are taken to be jointly normal. Their mean and covariance begin as the
/// calibrations give them, and move towards those of the work that has run.
class RunTimes {
public:
    /// `slowness` is a time for the same work on each, in any unit. One past the last model adds one.
    void set_slowness(std::size_t model, double slowness);
    /// One step of expectation-maximisation, so call it again as work ends. Work that takes less than
    /// `least_s` everywhere is not used to compare models.
    void refit(std::span<const Timings* const> work, double least_s);
    /// For each model.
    std::vector<Span> predict(const Timings& timings) const;

private:
    /// A normal distribution over the models.
    struct Belief {
        std::vector<double> mean;
        std::vector<double> covariance; ///< by rows

        void observe(std::size_t model, double value, double variance);
    };

    Belief prior() const;
    Belief given(const Timings& timings) const;

    std::vector<double> log_slowness_;
    double level_ = 0; ///< a typical logarithm of time, less that of slowness
    double level_variance_ = 0;
    bool has_level_ = false;
    Belief all_work_;
};

} // namespace warproom::placement
