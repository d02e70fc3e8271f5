// The platform, its device, contexts, and what the loader looks for.

#include "gpu/client/opencl/entries.hpp"

namespace warproom::gpu::opencl {
namespace {

constexpr cl_device_type known_types = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                       CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;

using ErrorFunction = void (*)(const char*, const void*, std::size_t, void*);

void check_platform(cl_platform_id platform) {
    check(platform == nullptr || platform == the_platform(), CL_INVALID_PLATFORM);
}

void check_device(cl_device_id device) {
    check(device == the_device(), CL_INVALID_DEVICE);
}

void check_types(cl_device_type types) {
    check((types & known_types) != 0, CL_INVALID_DEVICE_TYPE);
}

template <class Handle>
void list_one(Handle only, cl_uint room, Handle* into, cl_uint* count) {
    check(into != nullptr ? room != 0 : count != nullptr, CL_INVALID_VALUE);
    if (into != nullptr) {
        *into = only;
    }
    if (count != nullptr) {
        *count = 1;
    }
}

void get_platform_ids(cl_uint room, cl_platform_id* into, cl_uint* count) {
    list_one(the_platform(), room, into, count);
}

void get_platform_info(cl_platform_id platform, cl_platform_info name, std::size_t room, void* into,
                       std::size_t* size) {
    check_platform(platform);
    const std::map<cl_platform_info, const char*> facts{
        {CL_PLATFORM_PROFILE, "FULL_PROFILE"},
        {CL_PLATFORM_VERSION, "OpenCL 1.2 Warproom " WARPROOM_VERSION},
        {CL_PLATFORM_NAME, "Warproom"},
        {CL_PLATFORM_VENDOR, "Warproom"},
        {CL_PLATFORM_EXTENSIONS, "cl_khr_icd"},
        {CL_PLATFORM_ICD_SUFFIX_KHR, "WARPROOM"}};
    check(facts.contains(name), CL_INVALID_VALUE);
    Answer{room, into, size}.text(facts.at(name));
}

// Loaders count every type of device before the program has asked for any, so counting must not choose one.
void get_device_ids(cl_platform_id platform, cl_device_type types, cl_uint room, cl_device_id* into,
                    cl_uint* count) {
    check_platform(platform);
    check_types(types);
    check(into != nullptr ? room != 0 : count != nullptr, CL_INVALID_VALUE);
    if (count != nullptr) {
        *count = 0;
    }
    check(into != nullptr ? session().take_device(types) : session().has_device(types), CL_DEVICE_NOT_FOUND);
    list_one(the_device(), room, into, count);
}

void get_device_info(cl_device_id device, cl_device_info name, std::size_t room, void* into,
                     std::size_t* size) {
    check_device(device);
    const Answer answer{room, into, size};
    if (name == CL_DEVICE_PLATFORM) {
        answer(the_platform());
        return;
    }
    const auto found = session().facts().find(name);
    check(found != session().facts().end(), CL_INVALID_VALUE);
    answer.bytes(found->second);
}

std::vector<cl_context_properties> checked_properties(const cl_context_properties* list) {
    if (list == nullptr) {
        return {};
    }
    std::set<cl_context_properties> seen;
    const cl_context_properties* next = list;
    for (; *next != 0; next += 2) {
        check((*next == CL_CONTEXT_PLATFORM || *next == CL_CONTEXT_INTEROP_USER_SYNC) &&
                  seen.insert(*next).second,
              CL_INVALID_PROPERTY);
        if (*next == CL_CONTEXT_PLATFORM) {
            check_platform(reinterpret_cast<cl_platform_id>(next[1]));
        }
    }
    return {list, next + 1};
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          ErrorFunction on_error, void* data) {
    check(count != 0 && (on_error != nullptr || data == nullptr), CL_INVALID_VALUE);
    check_devices(count, devices);
    const auto context = Context::make();
    context->properties = checked_properties(properties);
    return context->give();
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type types,
                                    ErrorFunction on_error, void* data) {
    checked_properties(properties);
    check_types(types);
    check(session().take_device(types), CL_DEVICE_NOT_FOUND);
    cl_device_id device = the_device();
    return create_context(properties, 1, &device, on_error, data);
}

void get_context_info(cl_context handle, cl_context_info name, std::size_t room, void* into,
                      std::size_t* size) {
    const Context& context = Context::of(handle);
    const Answer answer{room, into, size};
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT:
        return answer(context.references());
    case CL_CONTEXT_NUM_DEVICES:
        return answer(cl_uint{1});
    case CL_CONTEXT_DEVICES:
        return answer(the_device());
    case CL_CONTEXT_PROPERTIES:
        return answer.bytes(std::as_bytes(std::span(context.properties)));
    default:
        throw Refused{CL_INVALID_VALUE};
    }
}

void do_nothing() {}

void* find_function(const char* name) {
    return name != nullptr && std::string_view(name) == "clIcdGetPlatformIDsKHR"
               ? reinterpret_cast<void*>(entries::clGetPlatformIDs)
               : nullptr;
}

void* find_platform_function(cl_platform_id /*platform*/, const char* name) {
    return find_function(name);
}

/// A function that makes something gives its status through its last parameter.
template <class Result, class... Parameters>
Result refuse_unsupported(const char* function, Parameters... arguments) {
    const cl_int status = Session::run([function] {
        session().say_once(std::string(function) + " is not supported, and gives CL_INVALID_OPERATION. " +
                           "Warproom's docs/opencl.md lists what is.");
        throw Refused{CL_INVALID_OPERATION};
    });
    if constexpr (std::is_pointer_v<Result>) {
        const auto last = std::get<sizeof...(Parameters) - 1>(std::tuple(arguments...));
        if constexpr (std::same_as<decltype(last), cl_int* const>) {
            if (last != nullptr) {
                *last = status;
            }
        }
        return nullptr;
    } else {
        return static_cast<Result>(status);
    }
}

template <class Name, class Result, class... Parameters>
void set_unsupported(Result (*&entry)(Parameters...), Name /*name*/) {
    entry = [](Parameters... arguments) { return refuse_unsupported<Result>(Name()(), arguments...); };
}

cl_icd_dispatch make_table() {
    cl_icd_dispatch table{};
#define FUNCTION(function, note) table.function = entries::function;
#define UNSUPPORTED(function) set_unsupported(table.function, [] { return #function; });
#include "gpu/calls/opencl/calls.def"
    return table;
}

} // namespace

const cl_icd_dispatch& dispatch_table() {
    static const cl_icd_dispatch table = make_table();
    return table;
}

cl_platform_id the_platform() {
    static const cl_icd_dispatch* platform = &dispatch_table();
    return reinterpret_cast<cl_platform_id>(&platform);
}

cl_device_id the_device() {
    static const cl_icd_dispatch* device = &dispatch_table();
    return reinterpret_cast<cl_device_id>(&device);
}

void check_devices(cl_uint count, const cl_device_id* devices) {
    check((count == 0) == (devices == nullptr), CL_INVALID_VALUE);
    for (cl_device_id device : std::span(devices, count)) {
        check_device(device);
    }
}

PROVIDE(clGetPlatformIDs, get_platform_ids)
PROVIDE(clGetPlatformInfo, get_platform_info)
PROVIDE_BARE(clGetExtensionFunctionAddress, find_function)
PROVIDE_BARE(clGetExtensionFunctionAddressForPlatform, find_platform_function)
PROVIDE(clUnloadCompiler, do_nothing)
PROVIDE(clUnloadPlatformCompiler, check_platform)
PROVIDE(clGetDeviceIDs, get_device_ids)
PROVIDE(clGetDeviceInfo, get_device_info)
PROVIDE(clRetainDevice, check_device)
PROVIDE(clReleaseDevice, check_device)
PROVIDE(clCreateContext, create_context)
PROVIDE(clCreateContextFromType, create_context_from_type)
PROVIDE(clRetainContext, Context::retain)
PROVIDE(clReleaseContext, Context::release)
PROVIDE(clGetContextInfo, get_context_info)

} // namespace warproom::gpu::opencl

// What loaders look up by name (cl_khr_icd).
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
    return warproom::gpu::opencl::entries::clGetExtensionFunctionAddress(name);
}

[[gnu::visibility("default")]] cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id* into,
                                                             cl_uint* count) {
    return warproom::gpu::opencl::entries::clGetPlatformIDs(room, into, count);
}

[[gnu::visibility("default")]] cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name,
                                                        size_t room, void* into, size_t* size) {
    return warproom::gpu::opencl::entries::clGetPlatformInfo(platform, name, room, into, size);
}
}
// NOLINTEND(readability-identifier-naming)
