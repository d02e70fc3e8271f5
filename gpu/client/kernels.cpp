// What the client learns of the program's kernels and variables, and the launches that it makes of that.

#include "gpu/client/session.hpp"

#include <cuda_runtime_api.h>

namespace warproom::gpu {
namespace {

std::string remedy_for_code(Status status, const DeviceFacts& device) {
    const std::string architecture = std::to_string(device.attributes[cudaDevAttrComputeCapabilityMajor]) +
                                     std::to_string(device.attributes[cudaDevAttrComputeCapabilityMinor]);
    const std::string flag = "'-arch=sm_" + architecture + "'";
    switch (status) {
    case cudaErrorNoKernelImageForDevice:
        return "The program holds no code for the " + device.name + ". Build it again with " + flag +
               " in place of its -arch and -gencode flags.";
    case cudaErrorUnsupportedPtxVersion:
        return "The program's toolkit is newer than the GPU server's driver, which is for CUDA " +
               std::to_string(device.driver_version / 1000) + "." +
               std::to_string(device.driver_version % 1000 / 10) + ". Build it again with " + flag +
               ", so that the driver has nothing to compile.";
    case cudaErrorInvalidPtx:
    case cudaErrorJitCompilerNotFound:
    case cudaErrorJitCompilationDisabled:
        return "The GPU server's driver could not compile the program's code. Build it again with " + flag +
               ".";
    default:
        return {};
    }
}

template <class Find>
void load(Session& session, const Find& find) {
    const Session::Traced traced(session, TraceEntry::Kind::setup, "Loading code");
    try {
        find();
    } catch (const CallError& error) {
        if (const std::string remedy = remedy_for_code(error.status, session.facts()); !remedy.empty()) {
            Session::say_once(remedy);
        }
        throw;
    }
}

Variable find_on_device(Session& session, const Member& member) {
    Variable variable;
    load(session, [&] { session.send(calls::find_variable, &variable, session.symbol_of(member)); });
    return variable;
}

LaunchShape checked_shape(const LaunchRequest& launch, const KernelFacts& kernel, const DeviceFacts& device) {
    const LaunchShape shape{{launch.grid.x, launch.grid.y, launch.grid.z},
                            {launch.block.x, launch.block.y, launch.block.z},
                            static_cast<std::uint32_t>(launch.shared_bytes)};
    const auto limit = [&](int attribute) {
        return static_cast<std::uint32_t>(device.attributes[attribute]);
    };
    constexpr Status bad_shape =
        CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
    for (int axis = 0; axis < 3; ++axis) {
        require(shape.grid[axis] > 0 && shape.grid[axis] <= limit(cudaDevAttrMaxGridDimX + axis) &&
                    shape.block[axis] > 0 && shape.block[axis] <= limit(cudaDevAttrMaxBlockDimX + axis),
                bad_shape);
    }
    const std::uint32_t threads = shape.block[0] * shape.block[1] * shape.block[2];
    require(threads <= limit(cudaDevAttrMaxThreadsPerBlock), bad_shape);
    if (threads > kernel.most_threads) {
        // Registers are handed out in eights, to whole groups of four warps.
        const std::uint32_t registers = (kernel.registers + 7) / 8 * 8 * ((threads + 127) / 128 * 128);
        const bool is_short_of_registers = registers > limit(cudaDevAttrMaxRegistersPerBlock);
        throw CallError{is_short_of_registers ? cudaErrorLaunchOutOfResources : cudaErrorInvalidValue};
    }
    require(launch.shared_bytes <= kernel.most_dynamic_shared_bytes);
    return shape;
}

void check_options(Session& session, const KernelLaunch& launch, const KernelFacts& kernel) {
    const LaunchOptions options = launch.options.value_or(LaunchOptions{});
    const auto& cluster = options.cluster[0] != 0 ? options.cluster : kernel.required_cluster;
    const auto& [grid, block, shared_bytes] = launch.shape;
    const std::vector<int>& device = session.facts().attributes;
    for (std::size_t axis = 0; cluster[0] != 0 && axis < 3; ++axis) {
        require(device[cudaDevAttrClusterLaunch] != 0, cudaErrorNotSupported);
        require(cluster[axis] != 0 && grid[axis] % cluster[axis] == 0, cudaErrorInvalidClusterSize);
    }
    if (options.is_cooperative) {
        require(device[cudaDevAttrCooperativeLaunch] != 0, cudaErrorNotSupported);
        // Programs take for granted more blocks than the CPU device has cores, and it obliges them.
        const int least = ProgramCode::instance().built_for() == DeviceKind::cpu ? 64 : 0;
        const int resident = device[cudaDevAttrMultiProcessorCount] *
                             occupancy_of(session, *launch.kernel,
                                          static_cast<int>(block[0] * block[1] * block[2]), shared_bytes);
        require(std::uint64_t{grid[0]} * grid[1] * grid[2] <=
                    static_cast<std::uint64_t>(std::max(resident, least)),
                cudaErrorCooperativeLaunchTooLarge);
    }
}

Bytes pack_arguments(const KernelFacts& kernel, void** arguments) {
    require(arguments != nullptr || kernel.parameters.empty());
    std::size_t size = 0;
    for (const Parameter& parameter : kernel.parameters) {
        size = std::max<std::size_t>(size, parameter.offset + parameter.size);
    }
    Bytes packed(size);
    for (const Parameter& parameter : kernel.parameters) {
        std::memcpy(packed.data() + parameter.offset, *arguments++, parameter.size);
    }
    return packed;
}

} // namespace

const Member& kernel_named(const void* function, Status otherwise) {
    const Member* kernel = ProgramCode::instance().find_kernel(function);
    require(function != nullptr, cudaErrorInvalidDeviceFunction);
    require(kernel != nullptr, otherwise);
    return *kernel;
}

const KernelFacts& facts_of(Session& session, const Member& kernel) {
    auto& known = session.context().kernels;
    if (const auto found = known.find(kernel.index); found != known.end()) {
        return found->second.facts;
    }
    KernelFacts facts;
    load(session, [&] {
        session.send(calls::find_kernel, &facts, KernelId{kernel.index}, session.symbol_of(kernel));
    });
    for (const Parameter& parameter : facts.parameters) {
        require(std::uint64_t{parameter.offset} + parameter.size <= largest_call / 2,
                cudaErrorInvalidKernelImage);
    }
    adopt_managed_variables(session, *kernel.module);
    return known[kernel.index].facts = std::move(facts);
}

int occupancy_of(Session& session, const Member& kernel, int threads, std::size_t dynamic_shared_bytes) {
    const KernelFacts& facts = facts_of(session, kernel);
    require(threads > 0);
    if (static_cast<std::uint32_t>(threads) > facts.most_threads || dynamic_shared_bytes > UINT32_MAX) {
        return 0;
    }
    // Programs try one block size after another, so one question covers them all.
    auto& known = session.context().kernels.at(kernel.index).occupancies;
    if (!known.contains(dynamic_shared_bytes)) {
        Occupancies blocks{};
        session.send(calls::occupancies, &blocks, KernelId{kernel.index},
                     static_cast<std::uint32_t>(dynamic_shared_bytes));
        known[dynamic_shared_bytes] = blocks;
    }
    return known[dynamic_shared_bytes].at((threads - 1) / 32);
}

KernelLaunch make_launch(Session& session, const LaunchRequest& request) {
    const Member& kernel = kernel_named(request.function);
    const KernelFacts& facts = facts_of(session, kernel);
    KernelLaunch launch{&kernel, checked_shape(request, facts, session.facts()), request.options,
                        pack_arguments(facts, request.arguments)};
    check_options(session, launch, facts);
    session.context().host_memory.admit(session, launch.arguments, alignof(void*));
    return launch;
}

Variable variable_at(Session& session, const void* symbol) {
    const Member* member = ProgramCode::instance().find_variable(symbol);
    require(member != nullptr, cudaErrorInvalidSymbol);
    if (!member->managed_memory.empty()) {
        adopt_managed_variables(session, *member->module);
        return {address_of(member->managed_memory.data()), member->managed_memory.size()};
    }
    Context& context = session.context();
    if (!context.variables.contains(member->index)) {
        const Variable variable = find_on_device(session, *member);
        context.variables[member->index] = variable;
        context.variable_extents.add({variable.address, variable.size});
    }
    return context.variables.at(member->index);
}

void adopt_managed_variables(Session& session, Module& module) {
    Context& context = session.context();
    if (module.managed_variables.empty() || context.adopted_modules.contains(module.id)) {
        return;
    }
    if (Devices::current() != 0) {
        throw CallError{Session::unsupported("Code with __managed__ variables on any device but device 0")};
    }
    for (const Member* member : module.managed_variables) {
        const Extent host{address_of(member->managed_memory.data()), member->managed_memory.size()};
        const Variable variable = find_on_device(session, *member);
        require(variable.size >= host.size, cudaErrorInvalidSymbol);
        context.host_memory.add_variable(host, variable.address);
    }
    context.adopted_modules.insert(module.id);
    context.host_memory.refresh(session, !session.has_work());
}

} // namespace warproom::gpu
