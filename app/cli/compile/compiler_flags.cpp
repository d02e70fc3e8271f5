#include "app/cli/compile/compiler_flags.hpp"

#include <algorithm>

namespace warproom::cli {
namespace {

using Use = CompilerFlag::Use;

struct KnownFlag {
    const char* name;
    const char* long_name;
    bool takes_value;
    Use use;
};

// A one-letter flag's value may follow without a space, so -lineinfo must come before -l.
constexpr KnownFlag known_flags[]{
    {"-arch", "--gpu-architecture", true, Use::chosen_by_run},
    {"-code", "--gpu-code", true, Use::chosen_by_run},
    {"-gencode", "--generate-code", true, Use::chosen_by_run},
    {"-cudart", "--cudart", true, Use::chosen_by_run},
    {"-ccbin", "--compiler-bindir", true, Use::everywhere},
    {"-maxrregcount", "--maxrregcount", true, Use::everywhere},
    {"-Xcompiler", "--compiler-options", true, Use::everywhere},
    {"-Xptxas", "--ptxas-options", true, Use::everywhere},
    {"-default-stream", "--default-stream", true, Use::everywhere},
    {"-lineinfo", "--generate-line-info", false, Use::everywhere},
    {"-use_fast_math", "--use_fast_math", false, Use::everywhere},
    {"-extended-lambda", "--extended-lambda", false, Use::everywhere},
    {"-expt-extended-lambda", "--expt-extended-lambda", false, Use::everywhere},
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", false, Use::everywhere},
    {"-Wno-deprecated-gpu-targets", "--Wno-deprecated-gpu-targets", false, Use::everywhere},
    {"-m64", "--m64", false, Use::everywhere},
    {"-G", "--device-debug", false, Use::everywhere},
    {"-w", "--disable-warnings", false, Use::everywhere},
    {"-g", "--debug", false, Use::everywhere},
    {"-rdc", "--relocatable-device-code", true, Use::everywhere},
    {"-std", "--std", true, Use::everywhere},
    {"-D", "--define-macro", true, Use::everywhere},
    {"-U", "--undefine-macro", true, Use::everywhere},
    {"-I", "--include-path", true, Use::everywhere},
    {"-O", "--optimize", true, Use::everywhere},
    {"-L", "--library-path", true, Use::everywhere},
    {"-l", "--library", true, Use::everywhere},
};

std::optional<std::string> take_value(Words& words, const KnownFlag& flag) {
    if (!flag.takes_value) {
        return words.take_flag(flag.name) || words.take_flag(flag.long_name) ? std::optional("")
                                                                             : std::nullopt;
    }
    for (const char* name : {flag.name, flag.long_name}) {
        if (auto value = words.take_option(name)) {
            return value;
        }
    }
    if (std::string_view(flag.name).size() == 2 && words.peek().starts_with(flag.name)) {
        return words.take().substr(2);
    }
    return std::nullopt;
}

} // namespace

std::string CompilerFlag::spelled() const {
    return name + (name.size() == 2 || value.empty() ? "" : "=") + value;
}

std::optional<CompilerFlag> take_compiler_flag(Words& words) {
    for (const KnownFlag& flag : known_flags) {
        if (auto value = take_value(words, flag)) {
            if (flag.takes_value && value->empty()) {
                throw WrongUsage(std::string(flag.name) + " needs a value.");
            }
            return CompilerFlag{flag.name, std::move(*value), flag.use};
        }
    }
    return std::nullopt;
}

bool is_source(const Path& file) {
    return is_source_name(file.native());
}

Language language_of(const std::vector<Path>& sources, const std::vector<CompilerFlag>& flags) {
    std::vector<std::string> words;
    std::ranges::transform(flags, std::back_inserter(words), &CompilerFlag::spelled);
    return warproom::language_of({sources.begin(), sources.end()}, words);
}

} // namespace warproom::cli
