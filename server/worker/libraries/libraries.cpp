#include "server/worker/libraries/libraries.hpp"

#include "server/worker/libraries/served_library.hpp"

#include <cstdio>
#include <fstream>
#include <map>
#include <thread>

namespace warproom::gpu {

using namespace libraries;

namespace {

/// A warm cuBLAS takes about 190 MB of the server's own memory, in each of what may be dozens of workers.
bool has_memory_to_spare() {
    std::ifstream file("/proc/meminfo");
    std::map<std::string, std::uint64_t> sizes;
    for (std::string name, rest; file >> name >> sizes[name] && std::getline(file, rest);) {
    }
    return sizes["MemAvailable:"] > sizes["MemTotal:"] / 2;
}

std::unique_ptr<ServedLibrary> open(const Library& library, [[maybe_unused]] const Site& site) {
#ifdef WARPROOM_WITH_CUBLAS
    if (&library == &cublas) {
        return site.is_cpu_device ? serve_cublas_with_openblas(site) : serve_cublas(site);
    }
#endif
#ifdef WARPROOM_WITH_CURAND
    if (&library == &curand) {
        return serve_curand(site);
    }
#endif
#ifdef WARPROOM_WITH_CUFFT
    if (&library == &cufft) {
        return serve_cufft(site);
    }
#endif
    throw Refused{library.unavailable};
}

const Library* library_to_prepare([[maybe_unused]] bool is_cpu_device) {
#ifdef WARPROOM_WITH_CUBLAS
    if (!is_cpu_device && has_memory_to_spare()) {
        return &cublas;
    }
#endif
    return nullptr;
}

struct Result {
    int status = 0;
    std::string complaint;
    Bytes outputs;
};

/// The commonest mistake with a library, and one whose fault would name neither the call nor the argument.
std::string explain_strays(const Invocation& call) {
    for (const Operand& operand : call.usage.operands()) {
        if (call.is_stray(operand.index) && call.words[operand.index] != call.usage.words()[operand.index]) {
            return "Argument " + std::to_string(operand.index + 1) + " of " + public_name(call.routine.name) +
                   " does not point to device memory. Allocate it with cudaMalloc.";
        }
    }
    return {};
}

} // namespace

class Libraries::State {
public:
    State(Device& device, bool is_cpu_device)
        : site{device, is_cpu_device}, to_prepare_(library_to_prepare(is_cpu_device)) {}

    void prepare() {
        if (to_prepare_ == nullptr || served_.contains(to_prepare_) || preparer_.joinable()) {
            return;
        }
        preparer_ = std::jthread([this](const std::stop_token& stop) {
            try {
                prepared_ = open(*to_prepare_, site);
                prepared_->warm_up(stop);
            } catch (const Refused&) { // NOLINT(bugprone-empty-catch): a run that needs it will be told
            }
        });
    }
    void stop_preparing() { preparer_.request_stop(); }

    std::uint64_t own_bytes() const {
        // Measured on an H100, as the driver does not say: the code that each has loaded stays.
        constexpr std::uint64_t code_bytes = std::uint64_t{6} << 20;
        const bool awaits_first_use = to_prepare_ != nullptr && !served_.contains(to_prepare_);
        return site.is_cpu_device ? 0 : (served_.size() + (awaits_first_use ? 1 : 0)) * code_bytes;
    }

    void wipe() {
        for (const auto& [library, served] : served_) {
            served->wipe();
        }
        results_.clear();
    }

    /// Keeps the result for `collect` if the program wants it, under `ticket`. Only work has a stream.
    Status serve(const std::string& function, std::optional<StreamId> stream, ByteView arguments,
                 Ticket& ticket) {
        const auto request = wire::decode<Request>(arguments);
        ticket = request.ticket;
        const Routine* routine = find_routine(function);
        if (routine == nullptr) {
            throw Failure(Cause::protocol, "The program called " + function.substr(0, 64) +
                                               ", which this GPU server does not know. Build Warproom there "
                                               "with that library, and at the same version as on the PCs.");
        }
        // Work that came as any other step would escape the timeline, and so the run's time limit.
        if (routine->gives_work(request.modes) != stream.has_value()) {
            throw wire::Reader::malformed();
        }
        Result result;
        try {
            result = carry_out(*routine, request, stream.value_or(StreamId{}));
        } catch (const Refused& refused) {
            result = {refused.status, refused.complaint};
        } catch (const DeviceError& error) {
            keep(ticket, {routine->library->failed});
            return error.status;
        }
        if (ticket == Ticket{} && result.status != 0) {
            return report_late(*routine, result);
        }
        keep(ticket, std::move(result));
        return cudaSuccess;
    }

    Bytes collect(Collect wanted) {
        const auto found = results_.find(wanted.ticket);
        // Work that a stream has captured is not carried out until its graph is launched.
        if (found == results_.end()) {
            return wire::encode(Answer{});
        }
        const Result& result = found->second;
        const ByteView rest =
            ByteView(result.outputs).subspan(std::min(wanted.offset, result.outputs.size()));
        Bytes answer = wire::encode(Answer{result.status, result.complaint, result.outputs.size(),
                                           rest.first(std::min(rest.size(), largest_piece))});
        if (rest.size() <= largest_piece) {
            results_.erase(found);
        }
        return answer;
    }

    Site site;

private:
    Result carry_out(const Routine& routine, const Request& request, StreamId stream) {
        if (site.is_cpu_device && routine.devices == Devices::gpu) {
            throw Refused{routine.library->unsupported,
                          public_name(routine.name) +
                              " is not available on the CPU device. Run this program on a GPU."};
        }
        const auto call = std::make_shared<Invocation>(routine, request, site.device);
        const int status = served(*routine.library).serve(call, stream);
        if (status != 0) {
            return {status};
        }
        return {status, explain_strays(*call), call->take_outputs()};
    }

    ServedLibrary& served(const Library& library) {
        if (!served_.contains(&library) && &library == to_prepare_ && preparer_.joinable()) {
            preparer_.join();
            if (prepared_) {
                served_[&library] = std::move(prepared_);
            }
        }
        if (!served_.contains(&library)) {
            served_.emplace(&library, open(library, site));
        }
        return *served_.at(&library);
    }

    void keep(Ticket ticket, Result result) {
        if (ticket == Ticket{}) {
            return;
        }
        // A program collects each at once. Only a graph that repeats a call leaves any here.
        constexpr std::size_t most_results = 256;
        constexpr std::size_t most_bytes = std::size_t{1} << 30;
        std::size_t bytes = 0;
        for (const auto& [other, kept] : results_) {
            bytes += kept.outputs.size();
        }
        if (results_.size() >= most_results || bytes > most_bytes) {
            results_.clear();
        }
        results_[ticket] = std::move(result);
    }

    /// The call has returned success already, so the next that waits gets an error, as after a launch.
    Status report_late(const Routine& routine, const Result& result) const {
        if (const Status health = site.device.query(); health != cudaSuccess && health != cudaErrorNotReady) {
            return health;
        }
        static_cast<void>(
            std::fprintf(stderr, "warproom: %s failed on the server, with status %d. %s\n",
                         public_name(routine.name).c_str(), result.status,
                         result.complaint.empty() ? "Check its arguments." : result.complaint.c_str()));
        return cudaErrorInvalidValue;
    }

    std::map<const Library*, std::unique_ptr<ServedLibrary>> served_;
    std::map<Ticket, Result> results_;
    const Library* to_prepare_;
    std::unique_ptr<ServedLibrary> prepared_; ///< the preparer's, until it is joined
    std::jthread preparer_;
};

Libraries::Libraries(Device& device, bool is_cpu_device)
    : state_(std::make_unique<State>(device, is_cpu_device)) {}

Libraries::~Libraries() = default;

void Libraries::prepare() {
    state_->prepare();
}

std::uint64_t Libraries::own_bytes() const {
    return state_->own_bytes();
}

void Libraries::begin_run(Take take, GiveBack give_back) {
    state_->stop_preparing();
    state_->site.take = std::move(take);
    state_->site.give_back = std::move(give_back);
}

void Libraries::wipe() {
    state_->wipe();
}

Status Libraries::work(const std::string& function, StreamId stream, ByteView arguments) {
    Ticket ticket{};
    return state_->serve(function, stream, arguments, ticket);
}

Status Libraries::set(const std::string& function, ByteView arguments) {
    Ticket ticket{};
    return state_->serve(function, std::nullopt, arguments, ticket);
}

Status Libraries::answer(Bytes& answer, const std::string& function, ByteView arguments) {
    Collect wanted;
    if (function == collect_answer) {
        wanted = wire::decode<Collect>(arguments);
    } else if (const Status status = state_->serve(function, std::nullopt, arguments, wanted.ticket)) {
        return status;
    }
    answer = state_->collect(wanted);
    return cudaSuccess;
}

} // namespace warproom::gpu
