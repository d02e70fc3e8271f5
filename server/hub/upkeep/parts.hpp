#pragma once

#include "server/hub/hub_part.hpp"

#include <list>
#include <thread>

namespace warproom {

std::unique_ptr<HubPart> make_backups(const HubCore& core);
std::unique_ptr<HubPart> make_certificates(const HubCore& core);
std::unique_ptr<HubPart> make_directory(const HubCore& core);
std::unique_ptr<HubPart> make_terms(const HubCore& core);

/// Slow work, each piece on a thread of its own. Destruction asks them to stop, and waits.
class Chores {
public:
    using Work = std::function<void(const std::stop_token&)>;
    /// On the server's thread, with what the work threw, if anything.
    using Then = std::function<void(const std::exception_ptr&)>;

    explicit Chores(const HubCore& core) : post_(core.post) {}

    void start(Work work, Then then) {
        const auto place = threads_.emplace(threads_.end());
        *place = std::jthread([this, place, work = std::move(work),
                               then = std::move(then)](const std::stop_token& stop) mutable {
            std::exception_ptr thrown;
            try {
                work(stop);
            } catch (...) {
                thrown = std::current_exception();
            }
            post_([this, place, thrown, then = std::move(then)] {
                threads_.erase(place);
                then(thrown);
            });
        });
    }

    std::size_t count() const { return threads_.size(); }

private:
    std::function<void(std::function<void()>)> post_;
    std::list<std::jthread> threads_;
};

} // namespace warproom
