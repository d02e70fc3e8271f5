#include "gpu/devices/cpu/compiler/registration.hpp"

#include "gpu/devices/image.hpp"

#include <cstring>
#include <set>

namespace warproom::gpu::cpu {
namespace {

// Each is followed by a unit's name; the first also by the size of its bitcode, and the bitcode.
constexpr std::string_view unit_mark = "\1Warproom unit 1:";
constexpr std::string_view linked_mark = "\1Warproom has linked:";
constexpr std::size_t name_size = 32;

template <class Record>
std::string bytes_of(const Record& record) {
    return {reinterpret_cast<const char*>(&record), sizeof record};
}

std::string string_literal(const std::string& bytes) {
    std::string text = "\"";
    for (const unsigned char byte : bytes) {
        text += {'\\', static_cast<char>('0' + byte / 64), static_cast<char>('0' + byte / 8 % 8),
                 static_cast<char>('0' + byte % 8)};
    }
    return text + '"';
}

/// Calls `visit(name, all that follows it)`.
template <class Visit>
void for_each_mark(std::string_view content, std::string_view mark, Visit visit) {
    for (auto at = content.find(mark); at != std::string_view::npos; at = content.find(mark)) {
        content.remove_prefix(at + mark.size());
        if (content.size() >= name_size) {
            visit(std::string(content.substr(0, name_size)), content.substr(name_size));
        }
    }
}

} // namespace

std::string image_of(const std::string& shared_object) {
    return bytes_of(ImageHeader{.content_size = shared_object.size()}) + shared_object;
}

std::string embeddable_unit(const std::string& name, const std::string& bitcode) {
    return std::string(unit_mark) + name + bytes_of(bitcode.size()) + bitcode;
}

std::string hook_of(const std::string& unit) {
    // As nvcc's begin, so that a forgotten device link gives the error that people know.
    return "__cudaRegisterLinkedBinary_" + unit;
}

Units unlinked_units(const std::vector<Path>& files) {
    Units units;
    std::set<std::string> linked;
    for (const Path& file : files) {
        const std::string content = read_file(file).value_or("");
        for_each_mark(content, linked_mark, [&](const std::string& name, auto) { linked.insert(name); });
        for_each_mark(content, unit_mark, [&](const std::string& name, std::string_view rest) {
            if (std::size_t size = 0; rest.size() >= sizeof size) {
                std::memcpy(&size, rest.data(), sizeof size);
                units.emplace(name, rest.substr(sizeof size, size));
            }
        });
    }
    std::erase_if(units, [&](const auto& unit) { return linked.contains(unit.first); });
    return units;
}

std::string device_link_source(const std::string& image, const Units& units) {
    // The wrapper has the form of the toolkit's fatbinary_section.h.
    std::string source = "static _Alignas(8) const char image[] = " + string_literal(image) + R"(;
static struct Wrapper { int magic, version; const char* image; void* unused; } wrapper = {0x466243b1, 1, image};
void** __cudaRegisterFatBinary(struct Wrapper*);
void __cudaRegisterFatBinaryEnd(void**);
static void register_unit(void (*register_names)(void**)) {
    static void** handle;
    if (!handle) handle = __cudaRegisterFatBinary(&wrapper);
    register_names(handle);
    __cudaRegisterFatBinaryEnd(handle);
}
)";
    std::string marks;
    for (const auto& [name, bitcode] : units) {
        source += "void " + hook_of(name) +
                  "(void (*names)(void**), void* a, void* b, void* c) { register_unit(names); }\n";
        marks.append(linked_mark).append(name);
    }
    return source + "__attribute__((used)) static const char marks[] = " + string_literal(marks) + ";\n";
}

} // namespace warproom::gpu::cpu
