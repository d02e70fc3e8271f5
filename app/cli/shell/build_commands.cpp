#include "app/cli/shell/build_commands.hpp"

#include "app/cli/words.hpp"
#include "core/home/files.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace warproom::cli {
namespace {

using Arguments = std::vector<std::string>;

/// No toolkit refuses this architecture or a later one as too old.
constexpr int surely_known = 75;

bool has_any(const Arguments& words, std::initializer_list<std::string_view> wanted) {
    return std::ranges::find_first_of(words, wanted) != words.end();
}

/// "arch=compute_60,code=sm_61" gives 60 and 61.
std::vector<int> architectures_in(const std::string& value) {
    std::vector<int> found;
    for (auto at = value.find('_'); at != std::string::npos; at = value.find('_', at + 1)) {
        if (const long number = std::strtol(value.c_str() + at + 1, nullptr, 10); number > 0) {
            found.push_back(static_cast<int>(number));
        }
    }
    return found;
}

std::optional<std::string> take_either(Words& words, const char* name, const char* long_name) {
    auto value = words.take_option(name);
    return value ? value : words.take_option(long_name);
}

/// As GNU's tools read a response file.
Arguments split_quoted(const std::string& text) {
    Arguments words;
    bool is_in_word = false;
    char quote = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
            is_in_word = false;
            continue;
        }
        if (!std::exchange(is_in_word, true)) {
            words.emplace_back();
        }
        if (letter == '\\' && at + 1 < text.size()) {
            words.back() += text[++at];
        } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
            quote = quote == 0 ? letter : '\0';
        } else {
            words.back() += letter;
        }
    }
    return words;
}

} // namespace

NvccCommand fit_architectures(const Arguments& words, const std::vector<int>& lab,
                              const std::function<int()>& oldest_known) {
    NvccCommand command;
    std::optional<int> oldest;
    const auto drops = [&](const std::string& value) {
        const std::vector<int> named = architectures_in(value);
        const int least = named.empty() ? surely_known : std::ranges::min(named);
        if (least >= surely_known || least >= (oldest ? *oldest : oldest.emplace(oldest_known()))) {
            return false;
        }
        if (const std::string name = "sm_" + std::to_string(least);
            std::ranges::count(command.dropped, name) == 0) {
            command.dropped.push_back(name);
        }
        return true;
    };

    Arguments kept;
    Arguments pair; // -arch and -code stand or fall together
    bool drops_pair = false;
    for (Words rest(words); !rest.empty();) {
        if (const auto both = take_either(rest, "-gencode", "--generate-code")) {
            if (!drops(*both)) {
                kept.push_back("-gencode=" + *both);
            }
        } else if (const auto architecture = take_either(rest, "-arch", "--gpu-architecture")) {
            // "native" asks for this PC's GPU, and means the lab's.
            drops_pair = drops(*architecture) || *architecture == "native";
            pair.push_back("-arch=" + *architecture);
        } else if (const auto code = take_either(rest, "-code", "--gpu-code")) {
            drops_pair = drops(*code) || drops_pair;
            pair.push_back("-code=" + *code);
        } else if (const auto runtime = take_either(rest, "-cudart", "--cudart")) {
            command.words.push_back("-cudart=" + (*runtime == "static" ? "shared" : *runtime));
        } else {
            command.words.push_back(rest.take());
        }
    }
    if (!drops_pair) {
        kept.insert(kept.end(), pair.begin(), pair.end());
    }

    const bool has_input =
        std::ranges::any_of(words, [](const std::string& word) { return !word.starts_with('-'); });
    const bool takes_one = has_any(words, {"-ptx", "--ptx", "-cubin", "--cubin", "-E", "--preprocess"});
    const bool wants_lab = has_input && (kept.empty() || drops_pair || !command.dropped.empty());
    for (const int architecture : wants_lab ? lab : std::vector<int>()) {
        const std::string number = std::to_string(architecture);
        const auto has_code = [&](const std::string& flag) {
            return flag.find("sm_" + number) != std::string::npos;
        };
        if (takes_one && kept.empty()) {
            kept.push_back("-arch=sm_" + number);
        } else if (!takes_one && std::ranges::none_of(kept, has_code)) {
            kept.push_back(std::string("-gencode=arch=compute_")
                               .append(number)
                               .append(",code=[sm_")
                               .append(number)
                               .append(",compute_")
                               .append(number)
                               .append("]"));
        }
    }
    command.words.insert(command.words.begin(), kept.begin(), kept.end());
    return command;
}

Arguments open_response_files(const Arguments& words) {
    Arguments opened;
    for (const std::string& word : words) {
        const std::string text = word.starts_with('@') ? read_file(word.substr(1)).value_or("") : "";
        const Arguments inner =
            text.find("_static") != std::string::npos ? split_quoted(text) : Arguments{word};
        opened.insert(opened.end(), inner.begin(), inner.end());
    }
    return opened;
}

Arguments link_shared(Arguments words) {
    if (has_any(words, {"-static"})) {
        return words;
    }
    for (std::string& word : words) {
        for (const std::string library : {"cudart", "cublas", "cublasLt", "curand", "cufft"}) {
            for (const char* form : {"_static", "_static_nocallback"}) {
                const std::string file = std::string("/lib").append(library).append(form).append(".a");
                if (word == std::string("-l").append(library).append(form)) {
                    word = "-l" + library;
                } else if (word.ends_with(file)) {
                    word.replace(word.size() - file.size(), file.size(), "/lib" + library + ".so");
                }
            }
        }
    }
    return words;
}

bool needs_nvidias_nvcc(const Arguments& words) {
    // CMake learns where the toolkit is from what nvcc prints as it builds these.
    const auto is_for_nvidia = [](const std::string& word) {
        return word.starts_with("--list-") || word.find("CMakeCUDACompiler") != std::string::npos ||
               word == "__cmake_determine_cuda";
    };
    return words.empty() || std::ranges::any_of(words, is_for_nvidia) ||
           has_any(words,
                   {"-V", "--version", "-h", "--help", "-dryrun", "--dryrun", "-M", "-MM", "-E", "-ptx",
                    "--ptx", "-cubin", "--cubin", "-fatbin", "--fatbin", "-arch-ls", "-code-ls"});
}

} // namespace warproom::cli
