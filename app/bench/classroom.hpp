#pragma once

#include "app/bench/bench_rig.hpp"
#include "app/bench/benchmarks.hpp"
#include "app/bench/private_lab.hpp"

namespace warproom::bench {

/// A class that is assigned to one device of a shared node, each person with a `warproom run` of their own.
class Classroom {
public:
    explicit Classroom(int people);

    const Device& device() const { return device_; }
    bool has_gpu() const { return device_.description.kind == DeviceKind::cuda; }
    PrivateLab& lab() { return lab_; }
    const std::vector<std::string>& logins() const { return logins_; }

    PoolId set_rules(const PoolRules& rules);
    /// For the device, with its compiler alone. Throws Failure unless it succeeds.
    void compile(std::vector<std::string> arguments, const Path& program) const;

    Command forwarded(std::size_t person, const Path& program,
                      const std::vector<std::string>& arguments = {}) const;
    /// On this machine's GPU, with NVIDIA's own runtime.
    Command direct(const Path& program, const std::vector<std::string>& arguments = {}) const;

private:
    PrivateLab lab_;
    Device device_;
    std::vector<std::string> logins_;
    std::string local_libraries_;
};

/// The class works through the course. These two print their tables, or with --json add to `answer`. They
/// are false if anyone got a wrong result or outcome.
bool bench_lessons(const Options& options, cli::JsonObject& answer);
/// The class starts at once, and then works beside a spin, a fault and a hog.
bool bench_rush(const Options& options, cli::JsonObject& answer);

} // namespace warproom::bench
