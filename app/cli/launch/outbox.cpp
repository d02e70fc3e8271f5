#include "app/cli/launch/outbox.hpp"

#include "core/home/content_hash.hpp"
#include "core/protocol/wire.hpp"

#include <algorithm>

namespace warproom::cli {
namespace {

constexpr const char* extension = ".report";

} // namespace

// By login, so that records outlast the token under which they were made.
Outbox::Outbox(const Home& home, const SignIn& sign_in)
    : folder_(home.state_folder() / "outbox" /
              content_hash(sign_in.hub.fingerprint + sign_in.login.value_or(sign_in.token))) {}

void Outbox::keep(const EndedRun& ended) const {
    const Bytes content = wire::encode(ended);
    write_file(file_of(ended), {reinterpret_cast<const char*>(content.data()), content.size()});
}

std::vector<EndedRun> Outbox::list() const {
    std::vector<EndedRun> kept;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder_, ignored)) {
        try {
            if (const auto content =
                    entry.path().extension() == extension ? read_file(entry) : std::nullopt) {
                // One that an earlier version kept ends before the exercise, which a 0 says is empty.
                const std::string padded = *content + '\0';
                kept.push_back(wire::Reader(std::as_bytes(std::span(padded))).read<EndedRun>());
            }
        } catch (const Failure&) {
            std::filesystem::rename(entry, entry.path().string() + ".damaged", ignored);
        }
    }
    std::ranges::sort(kept, {}, &EndedRun::started);
    return kept;
}

void Outbox::remove(const EndedRun& ended) const {
    std::error_code ignored;
    std::filesystem::remove(file_of(ended), ignored);
}

Path Outbox::file_of(const EndedRun& ended) const {
    return folder_ / (ended.key + extension);
}

} // namespace warproom::cli
