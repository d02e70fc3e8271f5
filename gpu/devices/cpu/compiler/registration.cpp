#include "gpu/devices/cpu/compiler/registration.hpp"

#include "gpu/devices/image.hpp"

#include <set>

namespace warproom::gpu::cpu {
namespace {

template <class Record>
std::string bytes_of(const Record& record) {
    return {reinterpret_cast<const char*>(&record), sizeof record};
}

std::string image_of(const std::string& content) {
    return bytes_of(ImageHeader{.content_size = content.size()}) + content;
}

std::string string_literal(const std::string& bytes) {
    std::string text = "\"";
    for (const unsigned char byte : bytes) {
        text += {'\\', static_cast<char>('0' + byte / 64), static_cast<char>('0' + byte / 8 % 8),
                 static_cast<char>('0' + byte % 8)};
    }
    return text + '"';
}

/// Defines `wrappers`, in the form of the toolkit's fatbinary_section.h.
std::string define_wrappers(const std::vector<Path>& shared_objects) {
    std::string source = "struct Wrapper { int magic, version; const char* image; void* unused; };\n"
                         "void** __real___cudaRegisterFatBinary(struct Wrapper*);\n";
    std::string wrappers;
    for (std::size_t number = 0; number < shared_objects.size(); ++number) {
        const std::string name = "image_" + std::to_string(number);
        source += "static _Alignas(8) const char " + name + "[] = ";
        source += string_literal(image_of(read_file(shared_objects[number]).value())) + ";\n";
        wrappers += "{0x466243b1, 1, " + name + ", 0}, ";
    }
    return source + "static struct Wrapper wrappers[] = {" + wrappers + "};\n";
}

} // namespace

std::string image_placeholder(std::uint32_t number) {
    return image_of(bytes_of(number));
}

std::string registration_source(const std::vector<Path>& shared_objects) {
    const std::string header = image_placeholder(0).substr(0, sizeof(ImageHeader));
    return define_wrappers(shared_objects) + "static const char placeholder[] = " + string_literal(header) +
           R"(;
void** __wrap___cudaRegisterFatBinary(struct Wrapper* given) {
    const unsigned size = sizeof placeholder - 1;
    const int is_ours = __builtin_memcmp(given->image, placeholder, size) == 0;
    return __real___cudaRegisterFatBinary(is_ours ? &wrappers[*(const unsigned*)(given->image + size)] : given);
})";
}

std::string relocatable_registration_source(const Path& shared_object,
                                            const std::vector<Path>& host_objects) {
    // Each host object calls a function of its own name, which it expects the device linker to define.
    constexpr std::string_view prefix = "__cudaRegisterLinkedBinary__nv_";
    std::set<std::string> hooks;
    for (const Path& file : host_objects) {
        const std::string object = read_file(file).value();
        for (auto at = object.find(prefix); at != std::string::npos; at = object.find(prefix, at + 1)) {
            hooks.emplace(object.c_str() + at);
        }
    }
    std::string source =
        define_wrappers({shared_object}) + "static int files = " + std::to_string(hooks.size()) + R"(;
void __cudaRegisterFatBinaryEnd(void**);
static void register_file(void (*register_names)(void**)) {
    static void** handle;
    if (!handle) handle = __real___cudaRegisterFatBinary(wrappers);
    register_names(handle);
    if (--files == 0) __cudaRegisterFatBinaryEnd(handle);
}
)";
    for (const std::string& hook : hooks) {
        source +=
            "void " + hook + "(void (*names)(void**), void* a, void* b, void* c) { register_file(names); }\n";
    }
    return source;
}

} // namespace warproom::gpu::cpu
