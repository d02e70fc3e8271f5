#pragma once

#include "core/store/store.hpp"

#include <atomic>
#include <stop_token>

namespace warproom {

/// Says whose password is the directory's, and checks it.
class DirectoryPasswords {
public:
    /// For another thread. It throws Failure (unreachable) when the directory gives no verdict.
    using Check = std::function<bool(const std::stop_token&)>;

    explicit DirectoryPasswords(Store& store) : store_(store) {}

    bool is_in_use() const;
    /// Not for an admin, who must get in whatever becomes of the directory, and whom no entry that happens to
    /// have that login should open. Nor for one who has a password at the hub.
    bool is_for(const Person& person) const;
    /// It must not outlive this object.
    Check check(const Person& person, const std::string& password);

private:
    Store& store_;
    std::atomic<double> down_until_ = 0;
};

} // namespace warproom
