#include "core/process/capture.hpp"

#include "core/failure/failure.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>

#include <algorithm>
#include <climits>
#include <csignal>

namespace warproom {
namespace {

/// A file, unlike a pipe, needs no feeding and raises no SIGPIPE when the child does not read it.
Descriptor file_holding(const std::string& content) {
    Descriptor file(::memfd_create("input", MFD_CLOEXEC));
    if (!file.is_open() ||
        ::pwrite(file.get(), content.data(), content.size(), 0) != static_cast<ssize_t>(content.size())) {
        throw system_failure(Cause::internal, "Could not prepare a program's input");
    }
    return file;
}

/// Takes all that the pipe holds now, and closes it at its end.
void drain(Descriptor& pipe, std::string& into) {
    if (!pipe.is_open()) {
        return;
    }
    std::string block(static_cast<std::size_t>(std::max(::fcntl(pipe.get(), F_GETPIPE_SZ), 65536)), '\0');
    const ssize_t size = ::read(pipe.get(), block.data(), block.size());
    if (size > 0) {
        into.append(block, 0, static_cast<std::size_t>(size));
    } else if (size == 0) {
        pipe = {};
    }
}

} // namespace

Captured run_and_capture(Command command, const std::string& input,
                         std::optional<std::chrono::milliseconds> limit) {
    using std::chrono::steady_clock;
    const Descriptor input_file = file_holding(input);
    command.input = Redirect::to(input_file.get());
    command.output = Redirect::pipe();
    command.errors = Redirect::pipe();
    Process process(command);
    ::fcntl(process.output().get(), F_SETFL, O_NONBLOCK);
    ::fcntl(process.errors().get(), F_SETFL, O_NONBLOCK);

    Captured captured;
    const auto start = steady_clock::now();
    for (bool ended = false; !ended;) {
        int wait_ms = -1;
        if (limit && !captured.timed_out) {
            const auto left =
                std::chrono::ceil<std::chrono::milliseconds>(start + *limit - steady_clock::now());
            if (left.count() > 0) {
                wait_ms = static_cast<int>(std::min<std::int64_t>(left.count(), INT_MAX));
            } else {
                captured.timed_out = true;
                process.signal(SIGKILL);
            }
        }
        pollfd watched[] = {{process.exit_descriptor(), POLLIN, 0},
                            {process.output().get(), POLLIN, 0},
                            {process.errors().get(), POLLIN, 0}};
        ::poll(watched, std::size(watched), wait_ms);
        ended = watched[0].revents != 0;
        drain(process.output(), captured.output);
        drain(process.errors(), captured.errors);
    }
    captured.status = process.wait();
    return captured;
}

} // namespace warproom
