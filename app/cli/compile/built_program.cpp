#include "app/cli/compile/built_program.hpp"

#include "core/failure/failure.hpp"

#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <vector>

namespace warproom::cli {
namespace {

/// Reads the few tables that are needed. Whatever is cut short or out of range reads as empty.
class ElfFile {
public:
    explicit ElfFile(const Path& file)
        : input_(file, std::ios::binary), size_(std::filesystem::file_size(file)) {
        const auto header = read<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr));
        if (!header.empty() && std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) == 0 &&
            header[0].e_ident[EI_CLASS] == ELFCLASS64) {
            sections_ = read<Elf64_Shdr>(header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr));
            section_names_ = header[0].e_shstrndx;
        }
    }

    bool has_section(std::string_view name) {
        return std::ranges::any_of(sections_, [&](const Elf64_Shdr& section) {
            return text(section_names_, section.sh_name) == name;
        });
    }

    /// The text of each dynamic entry with this tag.
    std::vector<std::string> dynamic(Elf64_Sxword tag) {
        std::vector<std::string> found;
        const auto table = std::ranges::find(sections_, SHT_DYNAMIC, &Elf64_Shdr::sh_type);
        if (table != sections_.end()) {
            for (const Elf64_Dyn& entry : read<Elf64_Dyn>(table->sh_offset, table->sh_size)) {
                if (entry.d_tag == tag) {
                    found.push_back(text(table->sh_link, entry.d_un.d_val));
                }
            }
        }
        return found;
    }

private:
    template <class Entry>
    std::vector<Entry> read(std::uint64_t offset, std::uint64_t bytes) {
        std::vector<Entry> entries(offset <= size_ && bytes <= size_ - offset ? bytes / sizeof(Entry) : 0);
        input_.clear();
        input_.seekg(static_cast<std::streamoff>(offset));
        input_.read(reinterpret_cast<char*>(entries.data()),
                    static_cast<std::streamsize>(entries.size() * sizeof(Entry)));
        return entries;
    }

    std::string text(std::size_t string_table, std::uint64_t offset) {
        std::string found;
        if (string_table < sections_.size() && offset < sections_[string_table].sh_size) {
            input_.clear();
            input_.seekg(static_cast<std::streamoff>(sections_[string_table].sh_offset + offset));
            std::getline(input_, found, '\0');
        }
        return found;
    }

    std::ifstream input_;
    std::uint64_t size_;
    std::vector<Elf64_Shdr> sections_;
    std::size_t section_names_ = 0;
};

} // namespace

const std::string_view forwarded_runtime = "libcudart.so." WARPROOM_CUDA_MAJOR;

BuiltProgram inspect_built_program(const Path& file) {
    if (::access(file.c_str(), X_OK) != 0) {
        throw Failure(Cause::bad_input, file.string() + " is neither a source file (.cu) nor a program that "
                                                        "may be executed. Check its name and permissions.");
    }
    ElfFile elf(file);
    const std::vector<std::string> needed = elf.dynamic(DT_NEEDED);
    const auto find_needed = [&](std::initializer_list<std::string_view> libraries) {
        return std::ranges::find_if(needed, [&](const std::string& name) {
            return std::ranges::any_of(libraries,
                                       [&](std::string_view start) { return name.starts_with(start); });
        });
    };
    const auto runtime = find_needed({"libcudart.so"});
    const auto other = find_needed({"libcusparse", "libcusolver", "libcudnn", "libnpp", "libnvrtc"});
    BuiltProgram built{.links_runtime = runtime != needed.end(),
                       .links_opencl = find_needed({"libOpenCL.so"}) != needed.end(),
                       .has_rpath = !elf.dynamic(DT_RPATH).empty() && elf.dynamic(DT_RUNPATH).empty()};
    const bool has_kernels = elf.has_section(".nvFatBinSegment");
    built.is_for_cpu_device = has_kernels && !elf.has_section(".nv_fatbin"); // where nvcc puts its images
    if (!built.links_runtime && has_kernels) {
        built.obstacle = "has the CUDA runtime linked statically, so its calls cannot be forwarded.";
    } else if (built.links_runtime && *runtime != forwarded_runtime) {
        built.obstacle = "was built with another CUDA version: it needs " + *runtime +
                         ", and Warproom forwards " + std::string(forwarded_runtime) + ".";
    } else if (other != needed.end()) {
        built.unforwarded_library = *other;
    }
    return built;
}

} // namespace warproom::cli
