#include "gpu/devices/cpu/module.hpp"

#include "gpu/devices/image.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <optional>

namespace warproom::gpu::cpu {
namespace {

template <class Record>
std::optional<Record> read_at(std::span<const std::byte> bytes, std::uint64_t offset) {
    if (offset > bytes.size() || bytes.size() - offset < sizeof(Record)) {
        return std::nullopt;
    }
    Record record;
    std::memcpy(&record, bytes.data() + offset, sizeof record);
    return record;
}

/// The loader does not refuse a truncated object: it dies of it.
bool is_whole(std::span<const std::byte> object) {
    const auto header = read_at<Elf64_Ehdr>(object, 0);
    if (!header || std::memcmp(header->e_ident, ELFMAG, SELFMAG) != 0) {
        return false;
    }
    for (unsigned number = 0; number < header->e_phnum; ++number) {
        const auto segment = read_at<Elf64_Phdr>(object, header->e_phoff + number * sizeof(Elf64_Phdr));
        if (!segment || segment->p_filesz > object.size() ||
            segment->p_offset > object.size() - segment->p_filesz) {
            return false;
        }
    }
    return true;
}

bool write_all(int file, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const ssize_t written = write(file, bytes.data(), bytes.size());
        if (written <= 0) {
            return false;
        }
        bytes = bytes.subspan(static_cast<std::size_t>(written));
    }
    return true;
}

template <class Record>
const Record* find_named(std::span<const Record> records, std::string_view name) {
    const auto found = std::ranges::find_if(records, [&](const Record& each) { return each.name == name; });
    return found == records.end() ? nullptr : &*found;
}

} // namespace

Module::~Module() {
    if (library_ != nullptr) {
        dlclose(library_);
    }
    if (file_ >= 0) {
        close(file_);
    }
}

Status Module::load(std::span<const std::byte> image) {
    const auto header = read_at<ImageHeader>(image, 0);
    if (header && header->magic == cuda_image_magic) {
        return cudaErrorNoKernelImageForDevice;
    }
    if (!header || header->magic != cpu_image_magic || header->version != ImageHeader{}.version ||
        header->header_size > image.size() || header->content_size > image.size() - header->header_size) {
        return cudaErrorInvalidKernelImage;
    }
    const auto object = image.subspan(header->header_size, header->content_size);
    if (!is_whole(object)) {
        return cudaErrorInvalidKernelImage;
    }
    file_ = memfd_create("warproom-kernels", MFD_CLOEXEC);
    if (file_ < 0 || !write_all(file_, object)) {
        return cudaErrorOperatingSystem;
    }
    library_ = dlopen(("/proc/self/fd/" + std::to_string(file_)).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library_ == nullptr) {
        return cudaErrorSharedObjectInitFailed;
    }
    const auto* record = static_cast<const ModuleRecord*>(dlsym(library_, module_symbol));
    if (record == nullptr || record->version > abi_version) {
        return cudaErrorInvalidKernelImage;
    }
    kernels_ = {record->kernels, record->kernel_count};
    variables_ = {record->variables, record->variable_count};
    checks_ = static_cast<const ChecksRecord*>(dlsym(library_, checks_symbol));
    return cudaSuccess;
}

const KernelRecord* Module::find_kernel(std::string_view name) const {
    return find_named(kernels_, name);
}

const VariableRecord* Module::find_variable(std::string_view name) const {
    return find_named(variables_, name);
}

bool Module::holds(Address address, std::uint64_t size) const {
    return std::ranges::any_of(variables_, [&](const VariableRecord& variable) {
        const std::uint64_t offset = address - reinterpret_cast<Address>(variable.address);
        return offset < variable.size && size <= variable.size - offset;
    });
}

} // namespace warproom::gpu::cpu
