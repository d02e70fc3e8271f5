#pragma once

#include <map>
#include <string>

namespace warproom {

/// Slows down guessing. It counts each login at each source apart, so wrong guesses hold up neither that
/// person elsewhere nor anyone else at that source. Times are seconds on any steady clock.
class Throttle {
public:
    /// Counts an attempt as wrong until `forgive`, so that many at once gain nothing. Throws Failure
    /// (forbidden), saying how long to wait.
    void admit(const std::string& login, const std::string& source, double now);
    /// For an attempt that could not be checked.
    void take_back(const std::string& login, const std::string& source);
    /// At one source, after the right password.
    void forgive(const std::string& login, const std::string& source);
    /// At every source, after a reset.
    void forgive(const std::string& login);

private:
    struct Attempts {
        int count = 0;
        double last = 0;
    };

    std::map<std::pair<std::string, std::string>, Attempts> attempts_;
    double next_sweep_ = 0;
};

} // namespace warproom
