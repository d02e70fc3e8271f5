#include "server/hub/password_queue.hpp"

#include "core/failure/failure.hpp"

#include <sodium.h>

#include <algorithm>

namespace warproom {
namespace {

// Enough for a whole class behind one address.
constexpr std::size_t most_waiting = 200;

std::optional<std::string> hash_of(const std::string& password) {
    char hash[crypto_pwhash_STRBYTES];
    if (crypto_pwhash_str_alg(hash, password.data(), password.size(), crypto_pwhash_OPSLIMIT_INTERACTIVE,
                              crypto_pwhash_MEMLIMIT_INTERACTIVE, crypto_pwhash_ALG_ARGON2ID13) != 0) {
        return std::nullopt;
    }
    return hash;
}

PasswordResult carry_out(const PasswordWork& work) {
    PasswordResult result;
    if (work.given && work.hash) {
        result.matches =
            crypto_pwhash_str_verify(work.hash->c_str(), work.given->data(), work.given->size()) == 0;
    } else if (work.given) {
        hash_of(*work.given); // a quick refusal would tell which logins exist
    }
    if (work.chosen && (result.matches || !work.given)) {
        result.chosen_hash = hash_of(*work.chosen);
    }
    return result;
}

} // namespace

PasswordQueue::PasswordQueue(Post post) : post_(std::move(post)) {
    if (sodium_init() < 0) {
        throw Failure(Cause::internal, "libsodium could not start. Check that /dev/urandom can be read.");
    }
    thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
}

std::list<PasswordQueue::Line>::iterator PasswordQueue::line_of(const std::string& source) {
    return std::ranges::find_if(lines_, [&](const Line& line) { return line.front().work.source == source; });
}

void PasswordQueue::require_room(const std::string& source) {
    const std::scoped_lock lock(mutex_);
    if (const auto line = line_of(source); line != lines_.end() && line->size() >= most_waiting) {
        throw Failure(Cause::forbidden, "Too many sign-ins from here are waiting. Try again in a minute.");
    }
}

void PasswordQueue::push(PasswordWork work, OnResult on_result) {
    const std::scoped_lock lock(mutex_);
    const auto line = line_of(work.source);
    (line != lines_.end() ? *line : lines_.emplace_back()).push_back({std::move(work), std::move(on_result)});
    wake_.notify_one();
}

void PasswordQueue::serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (wake_.wait(lock, stop, [this] { return !lines_.empty(); }) && !stop.stop_requested()) {
        Job job = std::move(lines_.front().front());
        lines_.front().pop_front();
        if (lines_.front().empty()) {
            lines_.pop_front();
        } else {
            lines_.splice(lines_.end(), lines_, lines_.begin());
        }
        lock.unlock();
        post_([on_result = std::move(job.on_result), result = carry_out(job.work)] { on_result(result); });
        lock.lock();
    }
}

} // namespace warproom
