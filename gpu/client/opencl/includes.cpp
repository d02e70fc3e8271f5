#include "gpu/client/opencl/includes.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <map>
#include <optional>
#include <sstream>
#include <utility>
#include <vector>

namespace warproom::gpu::opencl {
namespace {

namespace fs = std::filesystem;

/// Files that include each other many times over must not fill the memory.
constexpr std::size_t largest_source = std::size_t{64} << 20;

std::string_view trimmed(std::string_view text) {
    return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

/// What follows `#NAME`, if the line is that directive.
std::optional<std::string_view> directive(std::string_view line, std::string_view name) {
    line = trimmed(line);
    if (!line.starts_with('#') || !trimmed(line.substr(1)).starts_with(name)) {
        return std::nullopt;
    }
    return trimmed(trimmed(line.substr(1)).substr(name.size()));
}

bool ends_in_comment(std::string_view line, bool is_in_comment) {
    bool is_in_string = false;
    for (; !line.empty(); line.remove_prefix(1)) {
        if (is_in_string) {
            is_in_string = line.front() != '"';
            line.remove_prefix(line.size() > 1 && line.front() == '\\' ? 1 : 0);
        } else if (line.starts_with(is_in_comment ? "*/" : "/*")) {
            is_in_comment = !is_in_comment;
            line.remove_prefix(1);
        } else if (!is_in_comment && line.starts_with("//")) {
            break;
        } else {
            is_in_string = !is_in_comment && line.front() == '"';
        }
    }
    return is_in_comment;
}

/// Split at spaces outside double quotes, which are kept.
std::vector<std::string> words_of(const std::string& options) {
    std::vector<std::string> words(1);
    bool is_quoted = false;
    for (const char letter : options) {
        is_quoted = is_quoted != (letter == '"');
        if (is_quoted || std::isspace(static_cast<unsigned char>(letter)) == 0) {
            words.back() += letter;
        } else {
            words.emplace_back();
        }
    }
    std::erase(words, "");
    return words;
}

class Expansion {
public:
    Expansion(std::vector<fs::path> folders, const std::set<std::string>& given)
        : folders_(std::move(folders)), given_(given) {}

    /// `file` is empty for the source itself.
    void add(std::istream& text, const fs::path& file) {
        bool is_in_comment = false;
        bool is_guarded = false;
        int number = 1;
        for (std::string line; std::getline(text, line); ++number) {
            const bool is_code = !std::exchange(is_in_comment, ends_in_comment(line, is_in_comment));
            const auto pragma = directive(line, "pragma");
            const auto included = is_code ? find(line, file) : std::nullopt;
            if (is_code && pragma && pragma->starts_with("once") && !file.empty() && !is_guarded) {
                const auto guard = "WARPROOM_ONCE_" +
                                   std::to_string(guards_.try_emplace(file, guards_.size()).first->second);
                out_ << "#ifndef " << guard << "\n#define " << guard << '\n';
                is_guarded = true;
            } else if (included) {
                add_file(*included);
            } else {
                out_ << line << '\n';
                continue;
            }
            mark_line(number + 1, file);
            out_ << (is_in_comment ? "/*" : "");
        }
        out_ << (is_guarded ? "#endif\n" : "");
    }

    bool has_included() const { return has_included_; }
    std::string text() const { return out_.str(); }

private:
    std::optional<fs::path> find(std::string_view line, const fs::path& includer) {
        const std::string_view rest = directive(line, "include").value_or("");
        const std::size_t end = rest.find(rest.starts_with('<') ? '>' : '"', 1);
        if ((!rest.starts_with('<') && !rest.starts_with('"')) || end == std::string::npos) {
            return std::nullopt;
        }
        const std::string name(rest.substr(1, end - 1));
        if (given_.contains(name) || out_.tellp() > static_cast<std::streamoff>(largest_source)) {
            return std::nullopt;
        }
        std::vector<fs::path> folders = folders_;
        if (rest.starts_with('"') && !includer.empty()) {
            folders.insert(folders.begin(), includer.parent_path());
        }
        folders.emplace_back();
        for (const fs::path& folder : folders) {
            if (std::error_code ignored; is_regular_file(folder / name, ignored)) {
                return fs::weakly_canonical(folder / name, ignored);
            }
        }
        return std::nullopt;
    }

    void add_file(const fs::path& file) {
        has_included_ = true;
        // One that includes itself has a guard, behind which there would be nothing.
        if (open_.insert(file).second) {
            std::ifstream text(file);
            mark_line(1, file);
            add(text, file);
            open_.erase(file);
        }
    }

    void mark_line(int number, const fs::path& file) {
        out_ << "#line " << number << ' ' << std::quoted(file.empty() ? "<source>" : file.string()) << '\n';
    }

    std::vector<fs::path> folders_;
    const std::set<std::string>& given_;
    std::set<fs::path> open_;
    std::map<fs::path, std::size_t> guards_;
    std::ostringstream out_;
    bool has_included_ = false;
};

} // namespace

BuildInput with_included_files(const BuildInput& input, const std::set<std::string>& given) {
    std::vector<fs::path> folders;
    std::string options;
    const std::vector<std::string> words = words_of(input.options);
    for (auto word = words.begin(); word != words.end(); ++word) {
        if (!word->starts_with("-I") || (*word == "-I" && word + 1 == words.end())) {
            options += (options.empty() ? "" : " ") + *word;
            continue;
        }
        std::string folder = *word == "-I" ? *++word : word->substr(2);
        std::erase(folder, '"');
        folders.emplace_back(folder);
    }
    Expansion expansion(std::move(folders), given);
    std::istringstream source(input.source);
    expansion.add(source, {});
    return {expansion.has_included() ? expansion.text() : input.source, options};
}

} // namespace warproom::gpu::opencl
