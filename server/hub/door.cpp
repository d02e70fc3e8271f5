#include "server/hub/door.hpp"

#include "core/lab/coursework/terms.hpp"
#include "core/protocol/coursework/routes.hpp"
#include "core/protocol/upkeep/versions.hpp"
#include "server/hub/clocks.hpp"
#include "server/hub/log.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <charconv>

namespace warproom {
namespace {

constexpr std::size_t most_being_refused = 64;
constexpr std::size_t most_streams_per_person = 32;
/// No request of a run or a heartbeat is larger, so those are never refused for the sake of uploads.
constexpr std::size_t small_body = 16 * 1024;
constexpr std::size_t most_upload_bytes = 32 << 20;
constexpr std::size_t most_upload_bytes_per_address = 8 << 20;

/// Leaves descriptors for the database and for refusals, however many peers come.
std::size_t fit_to_descriptors(int wanted) {
    constexpr rlim_t reserve = 32 + most_being_refused;
    rlimit files{};
    ::getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = std::min(files.rlim_max, static_cast<rlim_t>(wanted) + reserve);
    ::setrlimit(RLIMIT_NOFILE, &files);
    const rlim_t fitting = std::min<rlim_t>(wanted, files.rlim_cur - std::min(files.rlim_cur / 2, reserve));
    if (fitting < static_cast<rlim_t>(wanted)) {
        log_warning("The hard limit on open files leaves room for " + std::to_string(fitting) +
                    " connections, and each machine takes one. Raise it with `ulimit -Hn` or LimitNOFILE=.");
    }
    return fitting;
}

} // namespace

std::size_t Door::Tally::of(const std::string& holder) const {
    const auto found = held.find(holder);
    return found != held.end() ? found->second : 0;
}

Door::Pass Door::Tally::take(const std::string& holder, std::size_t amount) {
    held[holder] += amount;
    sum += amount;
    return {this, [holder, amount](Tally* tally) {
                tally->sum -= amount;
                tally->held[holder] -= amount;
                if (tally->held[holder] == 0) {
                    tally->held.erase(holder);
                }
            }};
}

Door::Door(ConnectionLimits limits)
    : most_connections_(fit_to_descriptors(limits.in_all)), most_per_address_(limits.per_address) {}

// To a client the hub is then as good as out of reach: it keeps what it had to say, and tries again.
Answer Door::refuse(int status, const std::string& message) {
    if (steady_now() >= quiet_until_) {
        log_warning("Refused a peer. " + message);
        quiet_until_ = steady_now() + 10;
    }
    return refusal({Cause::unreachable, message}, status);
}

std::size_t Door::largest_body(std::string_view method, std::string_view target) {
    const auto is = [&](std::string_view route) { return api::matches(route, method, target); };
    const std::size_t files = is(api::ReleaseExercise::route)                      ? most_release_bytes
                              : is(api::Submit::route) || is(api::SaveWork::route) ? most_work_bytes
                                                                                   : 0;
    return usual_body + files / 2 * 3; // base64 adds a third
}

std::optional<Answer> Door::check_version(std::string_view named) {
    std::uint32_t version = named.empty() ? hub_protocol_version : 0;
    std::from_chars(named.data(), named.data() + named.size(), version);
    try {
        require_same_version("hub protocol", {"This machine", version},
                             {"the hub (Warproom " WARPROOM_VERSION ")", hub_protocol_version});
        return std::nullopt;
    } catch (const Failure& mismatch) {
        return refusal(mismatch);
    }
}

Door::Entry Door::admit_connection(const std::string& address) {
    const bool is_full = connections_.sum >= most_connections_;
    if (!is_full && connections_.of(address) < most_per_address_) {
        return {connections_.take(address, 1)};
    }
    if (refused_.sum >= most_being_refused) {
        return {};
    }
    const std::string remedy =
        ", which is its limit. Try again in a moment; an admin can raise it with --connections";
    return {refused_.take(address, 1),
            is_full ? refuse(503, "The hub has " + std::to_string(most_connections_) + " connections" +
                                      remedy + ".")
                    : refuse(429, "The hub has " + std::to_string(most_per_address_) + " connections from " +
                                      address + remedy + "-per-address.")};
}

Door::Entry Door::admit_body(const std::string& address, std::size_t bytes) {
    if (bytes <= small_body) {
        return {};
    }
    if (bodies_.sum + bytes > most_upload_bytes ||
        (bodies_.of(address) > 0 && bodies_.of(address) + bytes > most_upload_bytes_per_address)) {
        return {{},
                refuse(503, "Too many large requests are on their way to the hub. Try again in a moment.")};
    }
    return {bodies_.take(address, bytes)};
}

Door::Entry Door::admit_stream(PersonId person) {
    const std::string holder = std::to_string(number(person));
    if (streams_.of(holder) >= most_streams_per_person) {
        return {
            {},
            refuse(429, "This person has 32 event streams open, which is the limit. Close some windows.")};
    }
    return {streams_.take(holder, 1)};
}

} // namespace warproom
