#include "app/cli/compile/build_inputs.hpp"

#include "app/cli/compile/program_cache.hpp"
#include "core/home/content_hash.hpp"

#include <cctype>

namespace warproom::cli {

void read_depfile(const Path& file, std::set<Path>& inputs) {
    const std::string text = read_file(file).value_or("") + "\n";
    std::string word;
    bool past_target = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char next = at + 1 < text.size() ? text[at + 1] : '\0';
        if ((text[at] == '\\' && (next == ' ' || next == '#')) || (text[at] == '$' && next == '$')) {
            word += text[++at];
        } else if (const bool continued = text[at] == '\\' && next == '\n';
                   continued || std::isspace(static_cast<unsigned char>(text[at])) != 0) {
            if (past_target && !word.empty()) {
                inputs.insert(std::filesystem::absolute(word));
            }
            past_target = text[at] != '\n' && (past_target || word.ends_with(':'));
            at += continued ? 1 : 0;
            word.clear();
        } else {
            word += text[at];
        }
    }
}

void add_own_libraries(const std::vector<CompilerFlag>& flags, std::set<Path>& inputs) {
    for (const CompilerFlag& folder : flags) {
        for (const CompilerFlag& library : flags) {
            const Path file = Path(folder.value) / ("lib" + library.value + ".a");
            if (folder.name == "-L" && library.name == "-l" && !file_stamp(file).empty()) {
                inputs.insert(std::filesystem::absolute(file));
            }
        }
    }
}

std::string recipe_of(const Build& build, const Path& compiler, std::vector<std::string> parts) {
    parts.insert(parts.end(), {compiler, file_stamp(compiler)});
    for (const Path& source : build.sources) {
        parts.insert(parts.end(), {source, std::filesystem::absolute(source),
                                   content_hash(read_file(source).value_or(""))});
    }
    for (const CompilerFlag& flag : build.flags) {
        if (flag.name == "-I" || flag.name == "-L") {
            parts.push_back(std::filesystem::absolute(flag.value));
        }
    }
    for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH",
                             "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
        const char* value = std::getenv(name);
        parts.emplace_back(value != nullptr ? value : "");
    }
    std::string text;
    for (const std::string& part : parts) {
        text.append(part).push_back('\0');
    }
    return text;
}

} // namespace warproom::cli
