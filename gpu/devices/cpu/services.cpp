// What a core does when a kernel calls it.

#include "gpu/devices/cpu/core.hpp"

#include <chrono>
#include <cinttypes>
#include <cstdio>

namespace warproom::gpu::cpu {

std::string Core::address_text(const void* address) {
    std::array<char, 24> text{};
    std::snprintf(text.data(), text.size(), "0x%" PRIx64, reinterpret_cast<Address>(address));
    return text.data();
}

struct Core::Services {
    static Core& of(KernelContext& context) { return *static_cast<Core*>(context.runner); }

    static int print(KernelContext& context, const char* format, const void* arguments) {
        Core& core = of(context);
        return core.undisturbed([&] {
            const Printed printed = format_kernel_print(format, arguments);
            core.shared_.output.add(core.block_, printed.text);
            return printed.arguments;
        });
    }

    static void* allocate(KernelContext& context, std::uint64_t size) {
        Core& core = of(context);
        return core.undisturbed([&] { return core.shared_.heap.allocate(size); });
    }

    static void release(KernelContext& context, void* memory) {
        Core& core = of(context);
        if (memory != nullptr && !core.undisturbed([&] { return core.shared_.heap.release(memory); })) {
            core.interruptible_ = false;
            core.fail(cudaErrorIllegalAddress,
                      "freed " + address_text(memory) +
                          ", which is free already or is not from a kernel's malloc.");
        }
    }

    static std::uint64_t nanoseconds() {
        return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    }

    static void fail_assertion(KernelContext& context, const char* text, const char* file, std::uint32_t line,
                               const char* function) {
        Core& core = of(context);
        core.interruptible_ = false;
        std::fprintf(stderr, "%s:%u: %s: block: %s, thread: %s Assertion `%s` failed.\n", file, line,
                     function, text_of(context.block_index).c_str(),
                     text_of(context.thread_indices[context.rank]).c_str(), text);
        core.fail(cudaErrorAssert, "failed the assertion at " + (file + (":" + std::to_string(line))) + ".");
    }

    static void stop_with(KernelContext& context, Status status, const char* problem) {
        of(context).interruptible_ = false;
        of(context).fail(status, problem);
    }

    static const Texture& find_object(KernelContext& context, std::uint64_t object, bool is_texture) {
        const TextureTable& objects = *of(context).launch_->textures;
        const auto found = objects.find(object);
        if (found == objects.end() || found->second.sampling.has_value() != is_texture) {
            stop_with(context, cudaErrorIllegalAddress,
                      "used a texture or surface object that was never created, or has been destroyed.");
        }
        return found->second;
    }

    static void fetch_texture(KernelContext& context, const TextureRequest& request, Texel& texel) {
        const Texture& texture = find_object(context, request.texture, true);
        texel = fetch(texture.picture, *texture.sampling, request);
    }

    static void use_surface(KernelContext& context, const SurfaceRequest& request) {
        if (!cpu::use_surface(find_object(context, request.surface, false).picture, request)) {
            stop_with(context, cudaErrorIllegalAddress,
                      "used a place outside a surface. Its x counts bytes, and not elements.");
        }
    }

    static constexpr KernelServices table = {
        .barrier = [](KernelContext& context, std::uint32_t number, std::uint32_t threads,
                      bool vote) { return of(context).runner_.barrier(number, threads, vote); },
        .exchange =
            [](KernelContext& context, WarpOperation operation, Lanes lanes, std::uint64_t operand) {
                return of(context).runner_.exchange(operation, lanes, operand);
            },
        .converge = [](KernelContext& context,
                       std::uint32_t place) { return of(context).runner_.converge(place); },
        .yield = [](KernelContext& context) { of(context).runner_.yield(); },
        .print = print,
        .allocate = allocate,
        .release = release,
        .nanoseconds = nanoseconds,
        .fail_assertion = fail_assertion,
        .trap =
            [](KernelContext& context) {
                stop_with(context, cudaErrorLaunchFailure,
                          "called __trap. So does grid.sync(), unless the launch is cooperative.");
            },
        .overflow_stack =
            [](KernelContext& context) {
                stop_with(
                    context, cudaErrorIllegalAddress,
                    "overflowed its stack of 512 KiB. Look for endless recursion or a huge local array.");
            },
        .exit_thread = [](KernelContext& context) { of(context).runner_.exit_thread(); },
    };
};

const KernelServices& Core::plain_services() {
    return Services::table;
}

TextureServices Core::texture_services() {
    return {Services::fetch_texture, Services::use_surface};
}

} // namespace warproom::gpu::cpu
