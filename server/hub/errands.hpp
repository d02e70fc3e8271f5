#pragma once

#include "server/hub/caller.hpp"

#include <list>

namespace warproom {

/// The tokens with which agents measure overhead. Each stands for the person who asked, but only to run
/// programs on one device. They are kept in memory alone.
class Errands {
public:
    struct Errand {
        std::int64_t id = 0;
        PersonId person{};
        ErrandRoute route;
        std::string token;
        bool has_begun = false;
        double heard = 0; ///< on the steady clock
    };

    explicit Errands(Store& store) : store_(store) {}

    void add(std::int64_t id, PersonId person, ErrandRoute route);
    void remove(std::int64_t id);
    const std::list<Errand>& all() const { return errands_; }

    /// Until the agent has used it.
    std::optional<std::string> token_for(MachineId machine) const;
    /// False, changing nothing, unless the caller's token is an errand's.
    bool identify(Caller& caller);
    /// Of a caller that `identify` has just accepted.
    const Errand& errand_of(const Caller& caller) const;

    /// Whether an errand's token may be used on this route.
    static bool admits(std::string_view pattern);

private:
    Store& store_;
    std::list<Errand> errands_;
};

} // namespace warproom
