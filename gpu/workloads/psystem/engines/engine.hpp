#pragma once

#include "core/failure/failure.hpp"
#include "gpu/workloads/psystem/system.hpp"

#include <memory>
#include <optional>

namespace warproom::psystem {

struct Settings {
    /// Conflicts are settled by this, or without it by the file's order.
    std::optional<std::uint64_t> seed;
    unsigned threads = 0;     ///< of the CPU engine; 0 for one a core
    std::uint64_t memory = 0; ///< in bytes; 0 for what the machine or the device can spare
    /// Starts with the least storage and shares out the least work, so that a small system takes the paths
    /// of a large one.
    bool stress = false;
};

struct Progress {
    std::uint64_t steps = 0;
    std::uint64_t membranes = 0; ///< with the skin
    bool halted = false;
    Multiset environment;

    bool operator==(const Progress&) const = default;
};

/// The membranes inside the skin that have one label and charge.
struct Group {
    Label label = 0;
    Charge charge = Charge::neutral;
    std::uint64_t membranes = 0;
    Position first = 0;

    bool operator==(const Group&) const = default;
};

struct Census {
    std::vector<Group> groups; ///< in order of label, then charge
    double objects = 0;        ///< copies in all membranes, which a Count might not hold

    bool operator==(const Census&) const = default;
};

/// Simulates one system, which must outlive it. All engines pass through the same configurations.
class Engine {
public:
    Engine() = default;
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    virtual ~Engine() = default;

    /// Takes that many steps unless the system halts first, and then sees whether it has halted.
    /// After a Failure, only `progress` may be called.
    virtual void advance(std::uint64_t steps) = 0;

    const Progress& progress() const { return progress_; }
    /// Up to `count` of the line, from `first` on.
    virtual std::vector<Membrane> membranes(Position first, std::uint64_t count) = 0;
    virtual Census census() = 0;

protected:
    Progress& ongoing() { return progress_; }
    void send_to_environment(const Multiset& objects);
    /// These name the step that could not be taken.
    Failure out_of_memory() const;
    Failure count_overflow() const;

private:
    Progress progress_;
};

/// Sequential, and written to be read beside the definition.
std::unique_ptr<Engine> make_plain_engine(const System& system, const Settings& settings);
std::unique_ptr<Engine> make_cpu_engine(const System& system, const Settings& settings);

/// What an engine on the CPU may use: Settings::memory, or half of this machine's.
std::uint64_t host_memory(const Settings& settings);

/// "65,537"
std::string with_commas(std::uint64_t number);

} // namespace warproom::psystem
