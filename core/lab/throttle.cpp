#include "core/lab/throttle.hpp"

#include "core/failure/failure.hpp"
#include "core/lab/naming.hpp"

#include <algorithm>
#include <cmath>

namespace warproom {
namespace {

constexpr int free_attempts = 5;
constexpr double first_wait_s = 15;
constexpr double longest_wait_s = 900;
constexpr double memory_s = 3600;

} // namespace

void Throttle::admit(const std::string& login, const std::string& source, double now) {
    if (now >= next_sweep_) {
        std::erase_if(attempts_, [now](const auto& entry) { return now - entry.second.last > memory_s; });
        next_sweep_ = now + 60;
    }
    Attempts& attempts = attempts_[{folded(login), source}];
    if (attempts.count >= free_attempts) {
        const double wait =
            std::min(std::ldexp(first_wait_s, attempts.count - free_attempts), longest_wait_s);
        if (const double left = attempts.last + wait - now; left > 0) {
            throw Failure(Cause::forbidden, "There were too many wrong attempts for '" + login +
                                                "' from here. Try again in " +
                                                std::to_string(std::lround(std::ceil(left))) +
                                                " s, or ask your instructor to reset the password.");
        }
    }
    attempts = {attempts.count + 1, now};
}

void Throttle::take_back(const std::string& login, const std::string& source) {
    if (const auto found = attempts_.find({folded(login), source}); found != attempts_.end()) {
        found->second.count = std::max(found->second.count - 1, 0);
    }
}

void Throttle::forgive(const std::string& login, const std::string& source) {
    attempts_.erase({folded(login), source});
}

void Throttle::forgive(const std::string& login) {
    std::erase_if(attempts_, [key = folded(login)](const auto& entry) { return entry.first.first == key; });
}

} // namespace warproom
