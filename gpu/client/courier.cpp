#include "gpu/client/courier.hpp"

#include "gpu/transport/lane.hpp"

#include <sys/prctl.h>

namespace warproom::gpu {
namespace {

constexpr std::chrono::microseconds tick{70};
constexpr int quiet_ticks_before_sleep = 100;

} // namespace

Courier::Courier(std::function<void()> deliver) : deliver_(std::move(deliver)) {
    start_thread_without_signals([this] { run(); }).detach();
}

void Courier::run() {
    ::prctl(PR_SET_NAME, "warproom");
    ::prctl(PR_SET_TIMERSLACK, 1000);
    std::uint32_t seen = 0;
    for (int quiet_ticks = 0;;) {
        const std::uint32_t batch = batch_.load();
        // A batch is given a whole tick to fill: calls that belong together then travel together.
        if (batch != 0 && batch == seen) {
            deliver_();
        }
        seen = batch;
        quiet_ticks = batch == 0 ? quiet_ticks + 1 : 0;
        if (quiet_ticks < quiet_ticks_before_sleep) {
            std::this_thread::sleep_for(tick);
        } else {
            is_asleep_.store(true);
            batch_.wait(0);
            is_asleep_.store(false);
            quiet_ticks = 0;
        }
    }
}

} // namespace warproom::gpu
