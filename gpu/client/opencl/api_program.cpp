// Programs, from source and from binaries.

#include "gpu/client/opencl/entries.hpp"
#include "gpu/client/opencl/includes.hpp"

#include <algorithm>

namespace warproom::gpu::opencl {
namespace {

using std::size_t;
using Notify = void (*)(cl_program, void*);

std::shared_ptr<Program> make_program(cl_context context) {
    const auto owner = Context::of(context).shared();
    auto program = Program::make();
    program->context = owner;
    return program;
}

void send_source(Program& program, std::string text) {
    session().post(calls::create_program, program.id, text);
    program.sent_source = std::move(text);
}

cl_program create_with_source(cl_context context, cl_uint count, const char** strings,
                              const size_t* lengths) {
    const auto program = make_program(context);
    check(count != 0 && strings != nullptr, CL_INVALID_VALUE);
    std::string& source = program->source.emplace();
    for (cl_uint index = 0; index < count; ++index) {
        check(strings[index] != nullptr, CL_INVALID_VALUE);
        const size_t length = lengths != nullptr && lengths[index] != 0 ? lengths[index] : SIZE_MAX / 2;
        source.append(strings[index], ::strnlen(strings[index], length));
    }
    send_source(*program, source);
    return program->give();
}

cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                              const size_t* sizes, const unsigned char** binaries, cl_int* statuses) {
    const auto program = make_program(context);
    check(count != 0, CL_INVALID_VALUE);
    check_devices(count, devices);
    check(sizes != nullptr && binaries != nullptr && sizes[0] != 0 && binaries[0] != nullptr,
          CL_INVALID_VALUE);
    const auto tell = [&](cl_int status) { std::fill_n(statuses, statuses != nullptr ? count : 0, status); };
    try {
        session().ask(calls::load_program, program->id, std::as_bytes(std::span(binaries[0], sizes[0])));
    } catch (const Refused& refused) {
        tell(refused.status);
        throw;
    }
    tell(CL_SUCCESS);
    return program->give();
}

/// The arguments that building, compiling and linking have in common.
struct Build {
    cl_uint device_count = 0;
    const cl_device_id* devices = nullptr;
    const char* options = nullptr;
    Notify notify = nullptr;
    void* data = nullptr;

    /// Returns the options for the server.
    std::string prepare(Program& program, const std::set<std::string>& given_headers = {}) const {
        check_devices(device_count, devices);
        check(notify != nullptr || data == nullptr, CL_INVALID_VALUE);
        check(program.kernels.use_count() == 1, CL_INVALID_OPERATION);
        program.options = options != nullptr ? options : "";
        program.binary.reset();
        BuildInput input = with_included_files({program.source.value_or(""), program.options}, given_headers);
        if (input.source != program.sent_source) {
            send_source(program, std::move(input.source));
        }
        return input.options;
    }

    /// It is called when the program's own call has ended, however that ends.
    void announce(Program& program) const {
        if (notify != nullptr) {
            session().call_back([*this, held = program.shared()] { notify(held->handle(), data); });
        }
    }
};

void build(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options, Notify notify,
           void* data) {
    const auto program = Program::of(handle).shared();
    const Build how{count, devices, options, notify, data};
    const std::string sent = how.prepare(*program);
    how.announce(*program);
    session().ask(calls::build_program, program->id, sent);
}

void compile(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
             cl_uint header_count, const cl_program* contents, const char** names, Notify notify,
             void* data) {
    const auto program = Program::of(handle).shared();
    check((header_count == 0) == (contents == nullptr) && (header_count == 0) == (names == nullptr),
          CL_INVALID_VALUE);
    std::vector<Header> headers;
    std::set<std::string> given;
    for (cl_uint index = 0; index < header_count; ++index) {
        check(names[index] != nullptr, CL_INVALID_VALUE);
        headers.push_back({names[index], Program::of(contents[index]).id});
        given.insert(names[index]);
    }
    const Build how{count, devices, options, notify, data};
    const std::string sent = how.prepare(*program, given);
    how.announce(*program);
    session().ask(calls::compile_program, program->id, sent, headers);
}

/// Unlike any other function, it may both fail and make its object, which holds the log.
cl_program link(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                cl_uint part_count, const cl_program* parts, Notify notify, void* data,
                cl_int* status) noexcept {
    cl_program made = nullptr;
    const cl_int result = Session::run([&] {
        const auto program = make_program(context);
        check(part_count != 0 && parts != nullptr, CL_INVALID_VALUE);
        std::vector<Id> ids;
        for (cl_program part : std::span(parts, part_count)) {
            ids.push_back(Program::of(part).id);
        }
        const Build how{count, devices, options, notify, data};
        bool is_made = false;
        cl_int linked = CL_SUCCESS;
        try {
            session().ask(calls::link_program, &is_made, program->id, how.prepare(*program), ids);
        } catch (const Refused& refused) {
            linked = refused.status;
        }
        if (is_made) {
            made = program->give();
            how.announce(*program);
        }
        check(linked);
    });
    if (status != nullptr) {
        *status = result;
    }
    return made;
}

Bytes ask_about(const Program& program, Topic topic, cl_uint name) {
    Bytes value;
    session().ask(calls::get_info, &value, {topic, program.id, name});
    return value;
}

/// Kept, so that it has the size that the program was told.
const Bytes& binary_of(Program& program) {
    if (!program.binary) {
        program.binary = ask_about(program, Topic::program, CL_PROGRAM_BINARIES);
    }
    return *program.binary;
}

void get_program_info(cl_program handle, cl_program_info name, size_t room, void* into, size_t* size) {
    const auto program = Program::of(handle).shared();
    const Answer answer{room, into, size};
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return answer(program->references());
    case CL_PROGRAM_CONTEXT:
        return answer(program->context->handle());
    case CL_PROGRAM_NUM_DEVICES:
        return answer(cl_uint{1});
    case CL_PROGRAM_DEVICES:
        return answer(the_device());
    case CL_PROGRAM_SOURCE:
        return answer.text(program->source.value_or(""));
    case CL_PROGRAM_BINARY_SIZES:
        return answer(binary_of(*program).size());
    case CL_PROGRAM_BINARIES: {
        check(into == nullptr || room >= sizeof(std::byte*), CL_INVALID_VALUE);
        std::byte* place = into != nullptr ? *static_cast<std::byte**>(into) : nullptr;
        if (place != nullptr) {
            std::ranges::copy(binary_of(*program), place);
        }
        return answer(place);
    }
    default:
        return answer.bytes(ask_about(*program, Topic::program, name));
    }
}

void get_build_info(cl_program handle, cl_device_id device, cl_program_build_info name, size_t room,
                    void* into, size_t* size) {
    const auto program = Program::of(handle).shared();
    check_devices(1, &device);
    const Answer answer{room, into, size};
    name == CL_PROGRAM_BUILD_OPTIONS ? answer.text(program->options)
                                     : answer.bytes(ask_about(*program, Topic::build, name));
}

} // namespace

PROVIDE(clCreateProgramWithSource, create_with_source)
PROVIDE(clCreateProgramWithBinary, create_with_binary)
PROVIDE(clBuildProgram, build)
PROVIDE(clCompileProgram, compile)
PROVIDE_BARE(clLinkProgram, link)
PROVIDE(clRetainProgram, Program::retain)
PROVIDE(clReleaseProgram, Program::release)
PROVIDE(clGetProgramInfo, get_program_info)
PROVIDE(clGetProgramBuildInfo, get_build_info)

} // namespace warproom::gpu::opencl
