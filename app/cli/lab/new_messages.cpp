#include "app/cli/lab/new_messages.hpp"

#include "app/cli/lab/lab_view.hpp"
#include "core/lab/naming.hpp"
#include "core/protocol/secret.hpp"
#include "gpu/transport/hub/hub_client.hpp"

#include <condition_variable>
#include <mutex>

namespace warproom::cli {

using namespace std::chrono_literals;

void show_new_messages(const Home& home, const SignIn& sign_in, const std::vector<Message>& messages,
                       bool mid_line) noexcept {
    if (messages.empty()) {
        return;
    }
    try {
        // Several people may take turns in one home.
        const std::string reader = sha256_hex(sign_in.token).substr(0, 16) + " ";
        const Path file = home.state_folder() / "last-message";
        const std::string noted = read_file(file).value_or("");
        const auto last =
            noted.starts_with(reader) ? std::strtoll(noted.c_str() + reader.size(), nullptr, 10) : 0;
        for (const Message& message : messages) {
            if (message.id > last) {
                std::fputs(std::exchange(mid_line, false) ? "\n" : "", stderr);
                say(plain_text("message from " + message.from + " at " +
                                   format_local(message.time).substr(11, 5) + ": " + message.text,
                               2000));
            }
        }
        if (messages.back().id > last) {
            write_file(file, reader + std::to_string(messages.back().id));
        }
    } catch (const std::exception&) {
        return; // at worst they are shown again
    }
}

std::jthread follow_messages(const Home& home) {
    return std::jthread([home](const std::stop_token& stop) {
        std::mutex unshared;
        std::unique_lock lock(unshared);
        std::condition_variable_any sleep;
        std::optional<HubClient> hub;
        std::string token;
        std::int64_t newest = 0;
        while (!sleep.wait_for(lock, stop, 5s, [&] { return stop.stop_requested(); })) {
            try {
                const std::optional<SignIn> sign_in = read_sign_in(home);
                if (!sign_in) {
                    continue;
                }
                if (std::exchange(token, sign_in->token) != sign_in->token || !hub) {
                    hub.emplace(sign_in->hub, token);
                    hub->set_patience(1s); // leaving the shell waits for this
                }
                const std::vector<Message> messages = hub->call(api::ListMessages{}).messages;
                if (!messages.empty() && std::exchange(newest, messages.back().id) != messages.back().id) {
                    show_new_messages(home, *sign_in, messages, true);
                }
            } catch (const Failure&) {
                hub.reset(); // the next program says what is wrong
            }
        }
    });
}

} // namespace warproom::cli
