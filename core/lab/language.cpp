#include "core/lab/language.hpp"

#include <algorithm>
#include <array>

namespace warproom {
namespace {

bool is_cuda_name(std::string_view file) {
    return file.ends_with(".cu");
}

bool is_java_name(std::string_view file) {
    return file.ends_with(".java");
}

} // namespace

bool is_source_name(std::string_view file) {
    return std::ranges::any_of(std::array{".cu", ".cpp", ".cc", ".cxx", ".c", ".cl", ".java"},
                               [&](const char* ending) { return file.ends_with(ending); });
}

bool is_kernel_name(std::string_view file) {
    return file.ends_with(".cl");
}

Language language_of(const std::vector<std::string>& sources, const std::vector<std::string>& flags) {
    const auto has_flag = [&](const char* flag) { return std::ranges::count(flags, flag) > 0; };
    if (std::ranges::any_of(sources, is_java_name)) {
        return Language::java;
    }
    if (std::ranges::any_of(sources, is_kernel_name)) {
        return Language::opencl;
    }
    const bool needs_cuda = std::ranges::any_of(sources, is_cuda_name) || has_flag("-lcudart");
    return has_flag("-lOpenCL") && !needs_cuda ? Language::opencl : Language::cuda;
}

std::optional<std::string> find_clash(const std::vector<std::string>& sources) {
    if (!sources.empty() && is_kernel_name(sources.front())) {
        return "'" + sources.front() +
               "' holds kernels, which a host program must start. Name that first, as in 'main.cpp " +
               sources.front() + "'.";
    }
    const Language language = language_of(sources, {});
    const auto stranger = std::ranges::find_if(sources, [&](const std::string& file) {
        return language == Language::java ? !is_java_name(file) && !is_kernel_name(file)
                                          : language == Language::opencl && is_cuda_name(file);
    });
    if (stranger == sources.end()) {
        return std::nullopt;
    }
    return "'" + *stranger + "' cannot be compiled together with " + language_name(language) +
           " sources. Leave it out; the program can still read it as it runs.";
}

bool is_run_of(std::string_view file, std::string_view program) {
    const std::string_view class_name = program.substr(program.rfind('.') + 1);
    return program == file || (is_java_name(file) && class_name == file.substr(0, file.rfind('.')));
}

std::string language_name(Language language) {
    return language == Language::cuda ? "CUDA" : language == Language::opencl ? "OpenCL" : "Java";
}

} // namespace warproom
