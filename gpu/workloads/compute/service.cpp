#include "gpu/workloads/compute/service.hpp"

#include "core/process/descriptor.hpp"
#include "gpu/transport/socket.hpp"
#include "gpu/workloads/compute/samples.hpp"
#include "gpu/workloads/compute/window.hpp"

#include <poll.h>

#include <atomic>
#include <cstdio>
#include <thread>

namespace warproom::compute {
namespace {

constexpr std::size_t longest_message = 32 * 1024;

Descriptor make_window_file() {
    Descriptor file(::memfd_create("warproom-transfers", MFD_CLOEXEC));
    if (!file.is_open() || ::ftruncate(file.get(), Window::bytes) != 0) {
        throw system_failure(Cause::internal, "Could not make memory for transfers");
    }
    return file;
}

class Service {
public:
    explicit Service(std::function<std::unique_ptr<Engine>()> make) : make_(std::move(make)) {}

    int serve() {
        std::thread([this] { end_when_abandoned(); }).detach();
        try {
            while (!has_ended_) {
                const auto request = socket_.receive<Request>(Socket::no_limit);
                is_busy_ = true;
                const Reply reply = reply_to(request);
                is_busy_ = false;
                static_cast<void>(std::fflush(stdout)); // what a kernel has printed
                socket_.send(reply, Socket::no_limit);
                if (std::holds_alternative<Description>(reply)) {
                    socket_.send_descriptor(file_.get());
                }
            }
        } catch (const Failure& failure) {
            if (failure.cause() != Cause::unreachable) {
                throw;
            }
        }
        return has_ended_ ? EXIT_FAILURE : EXIT_SUCCESS;
    }

private:
    /// An endless kernel must not keep its slot once the program has gone.
    void end_when_abandoned() const {
        pollfd closed{service_descriptor, POLLRDHUP, 0};
        while (::poll(&closed, 1, -1) <= 0) {
        }
        while (!is_busy_) {
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
        }
        std::_Exit(EXIT_FAILURE);
    }

    Reply reply_to(const Request& request) {
        Failed failed;
        try {
            engine_ = engine_ ? std::move(engine_) : make_();
            return std::visit([this](const auto& asked) -> Reply { return this->answer(asked); }, request);
        } catch (const DeviceFailure& failure) {
            failed = {failure.reason(), failure.what()};
        } catch (const std::exception& failure) {
            failed = {Reason::ended, failure.what()};
        }
        has_ended_ = failed.reason == Reason::ended || !engine_;
        failed.message.resize(std::min(failed.message.size(), longest_message));
        return failed;
    }

    Description answer(const Describe& /*asked*/) { return engine_->describe(); }
    Memory answer(const Allocate& asked) { return engine_->allocate(asked.bytes); }
    Finished answer(const Release& asked) {
        engine_->release(asked.memory);
        return {};
    }
    Finished answer(const Transfer& asked) {
        const std::span part = window_.place(asked.place, asked.bytes);
        asked.is_write ? engine_->write(asked.memory, asked.offset, part)
                       : engine_->read(asked.memory, asked.offset, part);
        return {};
    }
    Finished answer(const Sort& asked) { return {engine_->sort(asked.element, asked.keys, asked.count)}; }
    Finished answer(const Multiply& asked) {
        return {engine_->multiply(asked.element, asked.a, asked.b, asked.c, asked.shape)};
    }
    Compiled answer(const Compile& asked) {
        const std::span text = window_.place(0, asked.source_bytes);
        return engine_->compile(asked.name, {reinterpret_cast<const char*>(text.data()), text.size()});
    }
    Finished answer(const Launch& asked) {
        return {engine_->launch(asked.kernel, asked.range, asked.values)};
    }

    std::function<std::unique_ptr<Engine>()> make_;
    std::unique_ptr<Engine> engine_;
    const Socket socket_{service_descriptor};
    const Descriptor file_ = make_window_file();
    const Window window_{file_.get()};
    std::atomic<bool> is_busy_ = false;
    bool has_ended_ = false;
};

} // namespace

std::vector<double> time_sorts(Device device, std::size_t count, int repeats) {
    const std::vector<int> unsorted = sample_ints(count);
    std::vector<int> keys;
    std::vector<double> seconds;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        keys = unsorted;
        const auto start = std::chrono::steady_clock::now();
        device.sort(std::span(keys));
        seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return seconds;
}

int serve_engine(int argc, char** argv, std::unique_ptr<Engine> (*make)(const Placed&)) {
    try {
        if (argc != 3 && argc != 5) {
            throw Failure(Cause::bad_input, "This program is a part of 'warproom kernels'. Use that.");
        }
        const Placed placed{argv[1], argv[2]};
        if (argc == 5) {
            for (const double seconds :
                 time_sorts(Device(make(placed)), std::stoul(argv[3]), std::stoi(argv[4]))) {
                std::printf("cpp %.9f\n", seconds);
            }
            return EXIT_SUCCESS;
        }
        // Never destroyed: its thread watches until the process has gone.
        static auto* const service = new Service([placed, make] { return make(placed); });
        return service->serve();
    } catch (const std::exception& failure) {
        static_cast<void>(std::fprintf(stderr, "warproom: %s\n", failure.what()));
        return EXIT_FAILURE;
    }
}

} // namespace warproom::compute
