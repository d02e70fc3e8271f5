#include "gpu/transport/job/job_client.hpp"

#include "core/protocol/upkeep/versions.hpp"
#include "gpu/transport/job/folder.hpp"
#include "gpu/transport/job/link.hpp"

#include <unistd.h>

namespace warproom::job {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// How often a wait looks whether it has been asked to stop.
constexpr auto glance = 100ms;
constexpr std::size_t longest_request = 32 * 1024;

/// A step's stdin: text, or a descriptor.
struct InputSource {
    std::string_view text;
    int descriptor = -1;
    bool may_send = true;
};

} // namespace

class JobClient::Connection {
public:
    Connection(const Admission& admission, std::stop_token stop)
        : label_(admission.device), stop_(std::move(stop)) {
        naming_the_device([&] {
            link_.emplace(Channel::Side::program, knock(admission), admission.run_key);
            std::optional<News> news;
            while (!(news = receive())) {
                wait({});
            }
            const auto* welcome = std::get_if<Welcome>(&*news);
            if (welcome == nullptr) {
                throw wire::Reader::malformed();
            }
            device = welcome->device;
        });
    }

    void send(const std::vector<File>& files) {
        begin_request();
        for (const File& file : files) {
            check_path(file.path);
        }
        naming_the_device([&] {
            for (const File& file : files) {
                send_in_parts(file, [this](FilePart part) { send_part(std::move(part)); });
            }
        });
    }

    StepResult carry_out(const Request& request, InputSource input, const Console& console) {
        begin_request();
        if (wire::encode(request).size() > longest_request) {
            throw Failure(Cause::bad_input, "The command is longer than 32 KiB. Put its data in a file.");
        }
        link_->queue(request);
        StepResult result;
        naming_the_device([&] { follow(result, input, console); });
        return result;
    }

    DeviceDescription device;
    double queue_s = 0;
    bool has_ended = false;

private:
    Socket knock(const Admission& admission) {
        Socket socket = Socket::connect_tcp(admission.host, admission.port, 5s);
        socket.send(Knock{.ticket = admission.ticket, .is_job = true});
        for (heard_ = Clock::now();; check_patience()) {
            if (socket.wait(POLLIN, glance) == 0) {
                continue;
            }
            const auto reply = socket.receive<KnockReply>(silence_limit);
            heard_ = Clock::now();
            if (const auto* refusal = std::get_if<Refusal>(&reply)) {
                throw Failure(Cause::bad_ticket, refusal->reason);
            }
            if (const auto* admitted = std::get_if<Admitted>(&reply)) {
                queue_s = admitted->queue_s;
                return socket;
            }
        }
    }

    template <class Body>
    void naming_the_device(const Body& body) {
        try {
            body();
        } catch (const Failure& failure) {
            has_ended = true;
            if (failure.cause() != Cause::unreachable || stop_.stop_requested()) {
                throw;
            }
            throw Failure(Cause::unreachable, "Lost the connection to " + label_ + ". " + failure.what() +
                                                  " Try again; if it keeps happening, tell your instructor.");
        }
    }

    void begin_request() {
        if (has_ended) {
            throw Failure(Cause::unreachable, "The job on " + label_ + " has ended. Start another.");
        }
        heard_ = Clock::now();
    }

    void check_patience() const {
        if (stop_.stop_requested()) {
            throw Failure(Cause::unreachable, "The job was stopped.");
        }
        if (Clock::now() - heard_ > silence_limit) {
            throw Failure(Cause::unreachable, "The server has fallen silent.");
        }
    }

    std::optional<News> receive() {
        const auto message = link_->receive_bytes();
        if (!message) {
            return std::nullopt;
        }
        heard_ = Clock::now();
        // A welcome's version is read alone, as what follows it may differ in another.
        if (wire::Reader start(*message); start.read<std::uint8_t>() == 0) {
            require_same_version("job protocol", {"This machine", protocol_version},
                                 {"the GPU server", start.read<std::uint32_t>()});
        }
        auto news = wire::decode<News>(*message);
        if (const auto* refusal = std::get_if<Refusal>(&news)) {
            throw Failure(Cause::bad_input, refusal->reason);
        }
        return news;
    }

    /// Says which of `others` are readable.
    std::array<bool, 2> wait(std::optional<std::array<int, 2>> others, bool only_looks = false) {
        check_patience();
        link_->send_some();
        const auto [first, second] = others.value_or(std::array{-1, -1});
        pollfd watched[]{
            {first, POLLIN, 0}, {second, POLLIN, 0}, {link_->socket().descriptor(), link_->events(), 0}};
        ::poll(watched, std::size(watched), only_looks ? 0 : static_cast<int>(glance.count()));
        if ((watched[2].revents & POLLOUT) != 0) {
            heard_ = Clock::now();
        }
        return {watched[0].revents != 0, watched[1].revents != 0};
    }

    void send_part(FilePart part) {
        link_->queue(std::move(part));
        while (link_->is_full()) {
            if (const auto news = receive(); news && std::holds_alternative<EndRun>(*news)) {
                throw Failure(Cause::no_device, std::get<EndRun>(*news).reason);
            }
            link_->send_some();
            heard_ = link_->is_full() ? heard_ : Clock::now();
            wait({}, !link_->is_full());
        }
    }

    void follow(StepResult& result, InputSource& input, const Console& console) {
        Folder returned;
        for (;;) {
            std::optional<News> news = receive();
            if (news && take(*news, result, returned, input, console)) {
                result.files = returned.take_files();
                return;
            }
            if (input.may_send && input.descriptor < 0) {
                const std::string_view part = input.text.substr(0, largest_part);
                input.text.remove_prefix(part.size());
                send_input(std::string(part), input);
            }
            const auto [has_input, has_signal] = wait(
                std::array{input.may_send ? input.descriptor : -1, console.interruptions}, news.has_value());
            if (const int signal = has_signal ? console.take_signal() : 0) {
                link_->queue(Interrupt{signal});
            } else if (has_input) {
                read_input(input);
            }
        }
    }

    /// True at the step's end.
    bool take(News& news, StepResult& result, Folder& returned, InputSource& input, const Console& console) {
        if (const auto* printed = std::get_if<Printed>(&news); printed != nullptr && console.show) {
            console.show(printed->is_error ? Stream::errors : Stream::output, printed->text);
            heard_ = Clock::now(); // a pager may have kept us
        } else if (printed != nullptr) {
            (printed->is_error ? result.errors : result.output) += printed->text;
        } else if (auto* part = std::get_if<FilePart>(&news)) {
            returned.add(std::move(*part));
        } else if (std::holds_alternative<InputTaken>(news)) {
            input.may_send = true;
        } else if (auto* ended = std::get_if<StepEnded>(&news)) {
            result.report = std::move(ended->report);
            result.left_out = std::move(ended->left_out);
            has_ended = ended->ends_job;
            return true;
        } else if (const auto* end = std::get_if<EndRun>(&news)) {
            result.report = {.outcome = end->outcome, .detail = end->reason};
            has_ended = true;
        }
        return has_ended;
    }

    void read_input(InputSource& input) {
        std::string text(largest_part, '\0');
        const ssize_t size = ::read(input.descriptor, text.data(), text.size());
        if (size >= 0 || (errno != EINTR && errno != EAGAIN)) {
            text.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
            send_input(std::move(text), input);
        }
    }

    void send_input(std::string text, InputSource& input) {
        link_->queue(Input{std::move(text)});
        input.may_send = false;
    }

    std::string label_;
    std::stop_token stop_;
    std::optional<Link<Request, News>> link_;
    Clock::time_point heard_;
};

JobClient::JobClient(const Admission& admission, std::stop_token stop)
    : connection_(std::make_unique<Connection>(admission, std::move(stop))) {}

JobClient::~JobClient() = default;

const DeviceDescription& JobClient::device() const {
    return connection_->device;
}

double JobClient::queue_s() const {
    return connection_->queue_s;
}

void JobClient::send(const std::vector<File>& files) {
    connection_->send(files);
}

StepResult JobClient::build(const Build& build) {
    return connection_->carry_out(build, {}, {});
}

StepResult JobClient::build(const Build& build, const Console& console) {
    return connection_->carry_out(build, {}, console);
}

StepResult JobClient::run(const Step& step, std::string_view input) {
    return connection_->carry_out(step, {.text = input}, {});
}

StepResult JobClient::run(const Step& step, const Console& console) {
    return connection_->carry_out(step, {.descriptor = console.input}, console);
}

bool JobClient::has_ended() const {
    return connection_->has_ended;
}

} // namespace warproom::job
