#include "server/hub/password_queue.hpp"

#include "core/failure/failure.hpp"

#include <sodium.h>

#include <algorithm>

namespace warproom {
namespace {

// Enough for a whole class behind one address.
constexpr std::size_t most_waiting = 200;
constexpr std::size_t directory_threads = 4;

std::optional<std::string> hash_of(const std::string& password) {
    char hash[crypto_pwhash_STRBYTES];
    if (crypto_pwhash_str_alg(hash, password.data(), password.size(), crypto_pwhash_OPSLIMIT_INTERACTIVE,
                              crypto_pwhash_MEMLIMIT_INTERACTIVE, crypto_pwhash_ALG_ARGON2ID13) != 0) {
        return std::nullopt;
    }
    return hash;
}

PasswordResult carry_out(const PasswordWork& work, const std::stop_token& stop) {
    PasswordResult result;
    if (work.ask_directory) {
        try {
            result.matches = work.ask_directory(stop);
        } catch (...) {
            result.thrown = std::current_exception();
        }
    } else if (work.given && work.hash) {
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
    threads_.emplace_back([this](const std::stop_token& stop) { serve(for_hashing_, stop); });
}

PasswordQueue::Lines::iterator PasswordQueue::line_of(Lines& lines, const std::string& source) {
    return std::ranges::find_if(lines, [&](const Line& line) { return line.front().work.source == source; });
}

void PasswordQueue::require_room(const std::string& source) {
    const std::scoped_lock lock(mutex_);
    for (Lines* lines : {&for_hashing_, &for_directory_}) {
        if (const auto line = line_of(*lines, source); line != lines->end() && line->size() >= most_waiting) {
            throw Failure(Cause::forbidden,
                          "Too many sign-ins from here are waiting. Try again in a minute.");
        }
    }
}

void PasswordQueue::push(PasswordWork work, OnResult on_result) {
    while (work.ask_directory && threads_.size() <= directory_threads) {
        threads_.emplace_back([this](const std::stop_token& stop) { serve(for_directory_, stop); });
    }
    const std::scoped_lock lock(mutex_);
    Lines& lines = work.ask_directory ? for_directory_ : for_hashing_;
    const auto line = line_of(lines, work.source);
    (line != lines.end() ? *line : lines.emplace_back()).push_back({std::move(work), std::move(on_result)});
    wake_.notify_all();
}

void PasswordQueue::serve(Lines& lines, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (wake_.wait(lock, stop, [&] { return !lines.empty(); }) && !stop.stop_requested()) {
        Job job = std::move(lines.front().front());
        lines.front().pop_front();
        if (lines.front().empty()) {
            lines.pop_front();
        } else {
            lines.splice(lines.end(), lines, lines.begin());
        }
        lock.unlock();
        post_([on_result = std::move(job.on_result), result = carry_out(job.work, stop)] {
            on_result(result);
        });
        lock.lock();
    }
}

} // namespace warproom
