// An input is a list of steps: the last byte of a call's number, the size of its arguments, and those.

#include "fuzzer.hpp"
#include "memory_platform.hpp"

#include "server/worker/opencl/executor.hpp"

#include <fstream>

using namespace warproom;
using namespace warproom::gpu::opencl;

namespace {

constexpr std::uint32_t first_number = 2000;

template <std::uint32_t Number, gpu::Effect CallEffect, class... Parameters, class... Arguments>
Bytes step(gpu::Call<Number, CallEffect, Parameters...>, const Arguments&... arguments) {
    Bytes bytes{std::byte{Number - first_number}, std::byte{}};
    (wire::write(bytes, arguments), ...);
    bytes[1] = static_cast<std::byte>(bytes.size() - 2);
    return bytes;
}

void write_seed(const std::string& name, const std::vector<Bytes>& steps) {
    std::ofstream file(CORPUS_FOLDER "/" + name, std::ios::binary);
    for (const Bytes& bytes : steps) {
        file.write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
    }
    require(file.good());
}

} // namespace

/// Chance alone does not come upon calls that name the objects of earlier ones.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    const auto [queue, buffer, program, kernel, gate] = std::array{Id{1}, Id{2}, Id{3}, Id{4}, Id{5}};
    const auto command = [on = queue](std::uint64_t event) {
        return Command{Id{event}, on, {Id{event - 1}}};
    };
    const Bytes data(8);
    const std::size_t size = data.size();
    const std::string text = "f";
    const Place place{buffer, {}, 8, 8};
    const Triple row{8, 1, 1};
    const Triple box{2, 2, 2};
    const Bytes make_queue = step(calls::create_queue, queue, false);
    const Bytes make_buffer = step(calls::create_buffer, buffer, cl_mem_flags{}, size);
    write_seed("transfers",
               {step(calls::describe), make_queue, make_buffer, step(calls::load_buffer, buffer, size, data),
                step(calls::create_user_event, gate), step(calls::write, command(6), place, row, data),
                step(calls::read, command(7), place, box), step(calls::write, command(8), place, box, data),
                step(calls::set_user_event, gate, cl_int{}), step(calls::read, command(9), place, row),
                step(calls::copy, command(10), place, place, box),
                step(calls::fill, command(11), buffer, data, size, size),
                step(calls::mark, command(12), true),
                step(calls::create_sub_buffer, Id{13}, buffer, cl_mem_flags{}, size, size),
                step(calls::release, buffer), step(calls::release, queue), step(calls::finish, RunReport{})});
    write_seed("kernels",
               {make_queue, make_buffer, step(calls::create_program, program, text),
                step(calls::build_program, program, text),
                step(calls::compile_program, program, text, std::vector{Header{text, program}}),
                step(calls::link_program, gate, text, std::vector{program}),
                step(calls::load_program, gate, data), step(calls::create_kernel, kernel, program, text),
                step(calls::set_argument, kernel, cl_uint{}, Argument(buffer)),
                step(calls::set_argument, kernel, cl_uint{1}, Argument(data)),
                step(calls::get_info, Question{Topic::program, program, CL_PROGRAM_BINARIES}),
                step(calls::launch, command(6), kernel, Range{}), step(calls::confirm)});
    return 0;
}

/// Whatever a program sends, every command ends, and so does its run, with a report.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const Context context(memory_platform::device());
    Executor executor(
        context, 1 << 20,
        [](gpu::FrameKind, ByteView, ByteView body) { memory_platform::look_at(body.data(), body.size()); },
        -1);
    try {
        for (wire::Reader input(std::as_bytes(std::span(data, size))); !input.at_end(); executor.collect()) {
            const std::uint32_t number = first_number + input.read<std::uint8_t>();
            executor.carry_out(number, input.take(input.read<std::uint8_t>()));
        }
    } catch (const Failure& failure) {
        require(failure.cause() == Cause::protocol);
    }
    while (!executor.commands().is_idle()) {
        executor.collect();
    }
    require(executor.report().gpu_s >= 0);
    return 0;
}
