#include "gpu/workloads/compute/lab_engine.hpp"

#include "core/failure/require.hpp"
#include "core/process/process.hpp"
#include "gpu/transport/socket.hpp"
#include "gpu/workloads/compute/wide_copy.hpp"
#include "gpu/workloads/compute/window.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <atomic>
#include <cstdio>

namespace warproom::compute {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_said = 16 * 1024;
constexpr std::string_view signature = "warproom: ";

/// The sizes of a write's parts. The lanes run dry at the end of each, so they are few; but the first
/// overlaps with nothing, and the next must be copied while this one is sent. A read has them the other way
/// round.
std::vector<std::size_t> growing_parts(std::size_t bytes) {
    constexpr std::size_t mebibyte = std::size_t{1} << 20;
    const std::size_t cores = copying_cores();
    const std::size_t largest = std::min(12 * cores * mebibyte, place_bytes);
    const std::size_t growth = std::max<std::size_t>(cores, 2);
    std::vector<std::size_t> parts;
    for (std::size_t size = cores * mebibyte; bytes > 0; size = std::min(size * growth, largest)) {
        parts.push_back(std::min(size, bytes));
        bytes -= parts.back();
    }
    return parts;
}

Process start_child(const Choice& choice, const Socket& its_end) {
    Command command{.program = choice.warproom,
                    .arguments = {"kernels", "serve", "--device=" + choice.device,
                                  "--program=" + choice.program, "--task=" + choice.task},
                    .input = Redirect::null(),
                    .errors = Redirect::pipe(),
                    .descriptor_3 = its_end.descriptor()};
    if (choice.backend) {
        command.arguments.emplace_back(choice.backend == Backend::cuda ? "--backend=cuda"
                                                                       : "--backend=opencl");
    }
    if (choice.exclusive) {
        command.arguments.emplace_back("--exclusive");
    }
    try {
        return Process(command);
    } catch (const Failure& failure) {
        throw DeviceFailure(Reason::unavailable, std::string(failure.what()) +
                                                     " The lab is reached through the command 'warproom': "
                                                     "put it in PATH, or name it in WARPROOM_COMMAND.");
    }
}

class LabEngine : public Engine {
public:
    LabEngine(const Choice& choice, std::pair<Socket, Socket> ends)
        : socket_(std::move(ends.first)), child_(start_child(choice, ends.second)) {
        ::fcntl(child_.errors().get(), F_SETFL, O_NONBLOCK);
    }
    LabEngine(const LabEngine&) = delete;
    LabEngine& operator=(const LabEngine&) = delete;
    ~LabEngine() override {
        stop_child();
        if (!failure_) {
            pass_on_words();
        }
    }

    Description describe() override {
        auto description = ask<Description>(Describe{});
        window_.emplace(socket_.receive_socket(5s).descriptor());
        return description;
    }

    Memory allocate(std::size_t bytes) override { return ask<Memory>(Allocate{bytes}); }
    void release(Memory memory) override { ask<Finished>(Release{memory}); }

    void write(Memory memory, std::size_t offset, std::span<const std::byte> from) override {
        write_parts(memory, offset, from.size(), [&](std::size_t at, std::span<std::byte> part) {
            wide_copy(from.subspan(at, part.size()), part.data());
        });
    }
    void read(Memory memory, std::size_t offset, std::span<std::byte> into) override {
        read_parts(memory, offset, into.size(), [&](std::size_t at, std::span<const std::byte> part) {
            wide_copy(part, into.data() + at);
        });
    }
    void write_from(Memory memory, std::size_t bytes, const Source& source) override {
        write_parts(memory, 0, bytes, source);
    }
    void read_into(Memory memory, std::size_t bytes, const Sink& sink) override {
        read_parts(memory, 0, bytes, sink);
    }

    double sort(Element element, Memory keys, std::uint32_t count) override {
        return ask<Finished>(Sort{element, keys, count}).seconds;
    }
    double multiply(Element element, Memory a, Memory b, Memory c, Shape shape) override {
        return ask<Finished>(Multiply{element, a, b, c, shape}).seconds;
    }
    Compiled compile(const std::string& name, const std::string& source) override {
        std::ranges::copy(std::as_bytes(std::span(source)), window_->place(0, source.size()).data());
        return ask<Compiled>(Compile{name, static_cast<std::uint32_t>(source.size())});
    }
    double launch(Kernel kernel, const Range& range, const std::vector<Value>& values) override {
        return ask<Finished>(Launch{kernel, range, values}).seconds;
    }

    void abandon() override {
        is_abandoned_ = true;
        ::shutdown(socket_.descriptor(), SHUT_RDWR);
    }

private:
    void write_parts(Memory memory, std::size_t offset, std::size_t bytes, const Source& source) {
        begin_call();
        const std::vector<std::size_t> parts = growing_parts(bytes);
        for (std::size_t at = 0, number = 0; number < parts.size(); ++number) {
            if (owed_ == window_places) {
                take<Finished>();
            }
            const std::size_t size = parts[number];
            const auto place = static_cast<std::uint8_t>(number % window_places);
            source(at, window_->place(place, size));
            send(Transfer{memory, offset + at, static_cast<std::uint32_t>(size), place, true});
            at += size;
        }
        while (owed_ > 0) {
            take<Finished>();
        }
    }

    void read_parts(Memory memory, std::size_t offset, std::size_t bytes, const Sink& sink) {
        begin_call();
        std::vector<std::size_t> parts = growing_parts(bytes);
        std::ranges::reverse(parts);
        for (std::size_t at = 0, asked = 0, number = 0; number < parts.size(); at += parts[number++]) {
            while (asked < bytes && owed_ < window_places) {
                const std::size_t next = number + owed_;
                send(Transfer{memory, offset + asked, static_cast<std::uint32_t>(parts[next]),
                              static_cast<std::uint8_t>(next % window_places), false});
                asked += parts[next];
            }
            take<Finished>();
            sink(at, window_->place(number % window_places, parts[number]));
        }
    }

    template <class Answer>
    Answer ask(const Request& request) {
        begin_call();
        send(request);
        return take<Answer>();
    }

    /// A transfer that failed half way is still owed replies.
    void begin_call() {
        if (failure_) {
            throw DeviceFailure(*failure_);
        }
        while (owed_ > 0) {
            receive();
        }
    }

    void send(const Request& request) {
        ++owed_;
        try {
            socket_.send(request, Socket::no_limit);
        } catch (const Failure&) { // NOLINT(bugprone-empty-catch): receiving finds out why.
        }
    }

    template <class Answer>
    Answer take() {
        const Reply reply = receive();
        if (!std::holds_alternative<Answer>(reply)) {
            fail(reply);
        }
        pass_on_words();
        return std::get<Answer>(reply);
    }

    [[noreturn]] void fail(const Reply& reply) {
        const auto* failed = std::get_if<Failed>(&reply);
        if (failed == nullptr || failed->reason == Reason::ended || !window_) {
            end(failed != nullptr ? failed->message : "");
        }
        listen();
        throw DeviceFailure(failed->reason, take_words() + failed->message);
    }

    Reply receive() {
        --owed_;
        for (;;) {
            pollfd watched[]{{socket_.descriptor(), POLLIN, 0}, {child_.errors().get(), POLLIN, 0}};
            // What is said during a long wait, such as the place in the queue, is news and not a cause.
            if (::poll(watched, 2, said_.empty() ? -1 : 1500) == 0) {
                pass_on_words();
            }
            if (watched[1].revents != 0) {
                listen();
            }
            if (watched[0].revents != 0) {
                try {
                    return socket_.receive<Reply>(5s);
                } catch (const Failure&) {
                    end("");
                }
            }
        }
    }

    /// Warproom's libraries give their reasons on stderr, and only a number to their caller.
    void listen() {
        char text[4096];
        ssize_t size = 0;
        while (child_.errors().is_open() && (size = ::read(child_.errors().get(), text, sizeof text)) > 0) {
            said_.append(text, static_cast<std::size_t>(size));
            if (said_.size() > most_said) {
                pass_on_words();
            }
        }
        if (size == 0) {
            child_.errors() = {};
        }
    }

    void pass_on_words() {
        static_cast<void>(std::fputs(said_.c_str(), stderr));
        said_.clear();
    }

    /// As sentences, each followed by a space.
    std::string take_words() {
        std::string words = std::exchange(said_, {});
        for (std::size_t at = 0; (at = words.find(signature, at)) != std::string::npos;) {
            words.erase(at, signature.size());
        }
        std::ranges::replace(words, '\n', ' ');
        return words;
    }

    [[noreturn]] void end(const std::string& message) {
        stop_child();
        std::string words = take_words() + message;
        words.erase(words.find_last_not_of(' ') + 1);
        if (is_abandoned_) {
            words = "The device was closed during the call.";
        } else if (words.empty()) {
            words =
                "The process that held the device " + child_.wait().describe() + ". Open the device again.";
        }
        failure_.emplace(window_ ? Reason::ended : Reason::unavailable, words);
        throw DeviceFailure(*failure_);
    }

    /// It goes by itself once the socket has closed, when its run has been recorded.
    void stop_child() {
        ::shutdown(socket_.descriptor(), SHUT_RDWR);
        if (!child_.wait_for(10s)) {
            child_.stop(2s);
        }
        listen();
    }

    const Socket socket_;
    Process child_;
    std::optional<Window> window_;
    std::size_t owed_ = 0; ///< replies
    std::string said_;
    std::optional<DeviceFailure> failure_;
    std::atomic<bool> is_abandoned_ = false;
};

} // namespace

std::unique_ptr<Engine> open_engine(const Choice& choice) {
    if (choice.backend == Backend::cpu) {
        require(choice.device == "auto",
                "The CPU back end is this PC's own cores, and takes no device of the lab.");
        return make_cpu_engine();
    }
    require(!choice.device.empty() && choice.device.find_first_of(std::string(",\0", 2)) == std::string::npos,
            "Name a device by its label in 'warproom status', such as north/gpu0.");
    return std::make_unique<LabEngine>(choice, Socket::make_pair());
}

} // namespace warproom::compute
