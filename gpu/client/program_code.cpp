#include "gpu/client/program_code.hpp"

#include "gpu/devices/image.hpp"

#include <fatbinary_section.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace warproom::gpu {
namespace {

ImageHeader header_at(const void* image) {
    ImageHeader header;
    std::memcpy(static_cast<void*>(&header), image, sizeof header);
    return header;
}

ByteView image_in(const __fatBinC_Wrapper_t& wrapper) {
    if (wrapper.magic != FATBINC_MAGIC || wrapper.data == nullptr) {
        return {};
    }
    const ImageHeader header = header_at(wrapper.data);
    if (header.magic != cuda_image_magic && header.magic != cpu_image_magic) {
        return {};
    }
    return {reinterpret_cast<const std::byte*>(wrapper.data), header.header_size + header.content_size};
}

} // namespace

const ImageHash& Module::content_hash() {
    if (!hash) {
        const XXH128_hash_t digest = XXH3_128bits(image.data(), image.size());
        hash = {digest.low64, digest.high64};
    }
    return *hash;
}

ProgramCode& ProgramCode::instance() {
    static auto* const code = new ProgramCode;
    return *code;
}

Module& ProgramCode::add_module(const void* wrapper) {
    const std::lock_guard lock(mutex_);
    const ModuleId id{static_cast<std::uint32_t>(modules_.size() + 1)};
    return modules_.emplace_back(Module{id, image_in(*static_cast<const __fatBinC_Wrapper_t*>(wrapper))});
}

void ProgramCode::remove_module(Module& module) {
    const std::lock_guard lock(mutex_);
    const auto is_in_module = [&](const auto& entry) { return entry.second->module == &module; };
    std::erase_if(kernels_, is_in_module);
    std::erase_if(variables_, is_in_module);
    module.image = {};
}

Member& ProgramCode::add_member(Module& module, const char* name) {
    return members_.emplace_back(Member{&module, name, static_cast<std::uint32_t>(members_.size() + 1)});
}

void ProgramCode::add_kernel(Module& module, const void* host_function, const char* name) {
    const std::lock_guard lock(mutex_);
    Member& kernel = add_member(module, name);
    kernel.host_function = host_function;
    kernels_.try_emplace(host_function, &kernel);
    kernels_.try_emplace(&kernel, &kernel);
}

void ProgramCode::add_variable(Module& module, const void* host_variable, const char* name) {
    const std::lock_guard lock(mutex_);
    variables_.try_emplace(host_variable, &add_member(module, name));
}

void* ProgramCode::add_managed_variable(Module& module, const char* name, std::size_t size) {
    constexpr std::align_val_t alignment{256};
    const std::lock_guard lock(mutex_);
    // With separate compilation, every file that declares it registers it.
    for (const Member* known : module.managed_variables) {
        if (known->name == name) {
            return known->managed_memory.data();
        }
    }
    Member& member = add_member(module, name);
    size = std::max<std::size_t>(size, 1);
    member.managed_memory = {new (alignment) std::byte[size](), size};
    module.managed_variables.push_back(&member);
    module.variable_bytes += size;
    variables_.try_emplace(member.managed_memory.data(), &member);
    return member.managed_memory.data();
}

const Member* ProgramCode::find(const Index& index, const void* key) const {
    const std::lock_guard lock(mutex_);
    const auto found = index.find(key);
    return found == index.end() ? nullptr : found->second;
}

const Member* ProgramCode::find_kernel(const void* key) const {
    return find(kernels_, key);
}

const Member* ProgramCode::find_variable(const void* host_variable) const {
    return find(variables_, host_variable);
}

std::optional<DeviceKind> ProgramCode::built_for() const {
    const std::lock_guard lock(mutex_);
    for (const Member& member : members_) {
        if (!member.module->image.empty()) {
            const bool is_cpu = header_at(member.module->image.data()).magic == cpu_image_magic;
            return is_cpu ? DeviceKind::cpu : DeviceKind::cuda;
        }
    }
    return std::nullopt;
}

} // namespace warproom::gpu
