#include "fuzzer.hpp"
#include "memory_device.hpp"

#include "server/worker/executor.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <fstream>

using namespace warproom;
using namespace warproom::gpu;

namespace {

constexpr std::chrono::seconds patience{60};

/// The input is a series of steps, each a call's number, its time, a size and that many bytes: far easier to
/// hit on than whole headers. A step with the number 0 has no header, and so gives uploads and broken calls.
Bytes expand(ByteView input) {
    Bytes stream;
    while (input.size() >= 3) {
        const auto size = std::min(std::to_integer<std::size_t>(input[2]), input.size() - 3);
        const auto time = std::to_integer<unsigned>(input[1]);
        CallHeader header{std::to_integer<std::uint32_t>(input[0]), static_cast<std::uint32_t>(size),
                          static_cast<std::int64_t>(std::uint64_t{time} << (time % 64))};
        if (header.number != 0) {
            wire::append(stream, &header, sizeof header);
        }
        wire::append(stream, input.data() + 3, size);
        input = input.subspan(3 + size);
    }
    return stream;
}

Bytes bare_step(std::uint32_t number, const Bytes& content) {
    Bytes bytes{static_cast<std::byte>(number), std::byte{1}, static_cast<std::byte>(content.size())};
    wire::append(bytes, content.data(), content.size());
    return bytes;
}

template <std::uint32_t Number, Effect CallEffect, class... Parameters, class... Arguments>
Bytes step(Call<Number, CallEffect, Parameters...>, const Arguments&... arguments) {
    Bytes content;
    (wire::write(content, arguments), ...);
    return bare_step(Number, content);
}

void write_seed(const std::string& name, const std::vector<Bytes>& steps) {
    std::ofstream file(CORPUS_FOLDER "/" + name, std::ios::binary);
    for (const Bytes& bytes : steps) {
        file.write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
    }
    require(file.good());
}

/// Sends the calls, then reads answers until the worker hangs up.
void play_program(Socket socket, const Bytes& calls) {
    try {
        Channel channel(Channel::Side::program, std::move(socket), SecretKey{}, patience);
        channel.queue(calls);
        std::array<std::byte, 4096> answers{};
        for (bool is_sent = false;;) {
            if (!is_sent && channel.send_some()) {
                is_sent = true;
                ::shutdown(channel.socket().descriptor(), SHUT_WR);
            }
            if (channel.receive_some(answers) == 0) {
                channel.socket().wait(is_sent ? POLLIN : POLLIN | POLLOUT, patience);
            }
        }
    } catch (const Failure& failure) {
        require(failure.cause() == Cause::unreachable);
    }
}

void play_worker(Socket socket) {
    static Bytes staging(Transfers::staging_size);
    MemoryDevice device(staging);
    Workbench bench(device);
    // A call that asks for lanes fails at once.
    ProgramLink link(std::move(socket), SecretKey{}, Socket::Timeout::zero());
    Executor executor(bench, link, bench.facts.memory_bytes / 2);
    try {
        while (executor.serve_call()) {
        }
    } catch (const Failure& failure) {
        require(failure.cause() == Cause::unreachable || failure.cause() == Cause::protocol);
    }
    device.synchronize();
    executor.wind_down();
    require(executor.report().gpu_s >= 0);
}

} // namespace

/// Chance alone does not come upon the calls with long arguments in a minute.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    const Bytes data(8);
    const Transfer transfer{.size = data.size()};
    const Symbol symbol{.name = "name"};
    const Bytes launch = step(calls::launch, KernelId{1}, LaunchShape{}, StreamId{}, data);
    const Bytes upload = step(calls::upload, transfer);
    const Bytes download = step(calls::download, transfer, DownloadId{});
    const Bytes record = step(calls::record_event, EventId{1}, StreamId{});
    write_seed("copies", {upload, bare_step(0, data),
                          step(calls::copy, Address{8}, Address{0}, transfer.size, StreamId{}), download,
                          step(calls::finish, RunReport{})});
    write_seed("busy-device", {record, launch, upload, bare_step(0, data), download, download,
                               step(calls::reset), download});
    const Box box{8, 2, 2};
    const BoxPlace place{0, 16, 4};
    write_seed("boxes", {step(calls::copy_box, place, place, box, StreamId{}),
                         step(calls::fill_box, place, std::uint8_t{1}, box, StreamId{}),
                         step(calls::compare_pages, transfer, data),
                         step(calls::create_array, ArrayId{1}, ArrayShape{{{}, 4, 1}, 8, 8}),
                         step(calls::await, Awaited{}, Patience(1))});
    write_seed("images", {step(calls::store_image, symbol.image, transfer.size), bare_step(0, data),
                          step(calls::find_kernel, KernelId{1}, symbol), step(calls::find_variable, symbol),
                          launch, step(calls::describe)});
    return 0;
}

/// Whatever a program sends, its run ends with a report.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    auto [program_end, worker_end] = Socket::make_pair();
    const std::jthread program(play_program, std::move(program_end),
                               expand(std::as_bytes(std::span(data, size))));
    play_worker(std::move(worker_end));
    return 0;
}
