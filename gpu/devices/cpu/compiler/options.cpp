#include "gpu/devices/cpu/compiler/options.hpp"

#include "core/failure/failure.hpp"
#include "gpu/devices/cpu/compiler/nvcc_flags.hpp"

#include <algorithm>
#include <iomanip>
#include <map>
#include <set>
#include <sstream>

namespace warproom::gpu::cpu {

const char* const usage = R"(Usage: warproom-cpu-compiler [FLAGS] FILE... [-o OUTPUT]

Compiles a CUDA program for Warproom's CPU device. FILE is .cu, .cpp, .c, .o, .a or .so.
The flags are nvcc's. Those that choose a GPU or tune its code, such as -arch and -G, are ignored.

  -c, -dc, -dlink, -lib, -shared       make objects, a device link or a library, and not a program
  -rdc=true                            lets device code use functions and variables of other files
  -D, -U, -I, -isystem, -include, -std, -x, -L, -l, -Xcompiler, -Xlinker, -w
  -O0 to -O3, -g                       for host code; kernels are always optimised
  --default-stream per-thread
  -MD, -MMD, -MF FILE, -MT NAME, -MP   list the sources and headers read, in Make's form
  --depfile FILE                       the same as -MD -MF FILE
  --check                              adds the checks of 'warproom run --check', which alone can run the result
)";

namespace {

/// Splits at blanks, as a shell would after quotes.
Words words_in(const std::string& text) {
    Words words;
    std::istringstream stream(text);
    for (std::string word; stream >> std::quoted(word);) {
        words.push_back(word);
    }
    return words;
}

/// nvcc separates a list's items by commas, and "\," is a comma within one.
Words items_in(const std::string& list) {
    Words items(1);
    for (const char letter : list) {
        if (letter == '"') {
            continue;
        }
        if (letter != ',') {
            items.back() += letter;
        } else if (items.back().ends_with('\\')) {
            items.back().back() = letter;
        } else {
            items.emplace_back();
        }
    }
    std::erase(items, "");
    return items;
}

template <class Value>
Value choose(const std::string& flag, const std::string& given, const std::map<std::string, Value>& choices) {
    if (const auto found = choices.find(given); found != choices.end()) {
        return found->second;
    }
    std::string names;
    for (const auto& choice : choices) {
        names += (names.empty() ? "" : " or ") + choice.first;
    }
    throw Failure(Cause::bad_input, flag + " is " + names + ", not '" + given + "'.");
}

class Parser {
public:
    explicit Parser(Words arguments) : words_(std::move(arguments)) {}

    Options parse() {
        while (next_ < words_.size() && !options_.wants_help) {
            take(std::string(words_[next_++]));
        }
        for (const Path& file : options_.wants_help ? std::vector<Path>() : files_) {
            options_.inputs.push_back({file, language_of(file)});
        }
        return options_;
    }

private:
    void take(const std::string& word) {
        const std::string spelling = word.substr(0, word.find('='));
        const std::string setting = find_flag(settings, spelling);
        if (!word.starts_with('-')) {
            files_.emplace_back(word);
        } else if (const std::string name = find_flag(switches, word); !name.empty()) {
            apply_switch(name);
        } else if (!find_flag(ignored_switches, word).empty()) {
            return;
        } else if (!setting.empty() || !find_flag(ignored_settings, spelling).empty()) {
            if (word == spelling && next_ == words_.size()) {
                throw Failure(Cause::bad_input, word + " needs a value after it.");
            }
            apply_setting(setting,
                          word == spelling ? std::string(words_[next_++]) : word.substr(spelling.size() + 1));
        } else if (settings.contains(word.substr(0, 2))) {
            apply_setting(word.substr(0, 2), word.substr(2));
        } else if (forwards_unknown_) {
            add_host_flag(word);
        } else {
            throw Failure(Cause::bad_input, "The CPU device's compiler has no flag '" + word +
                                                "'. See --help for those it has.");
        }
    }

    void apply_switch(const std::string& flag) {
        if (flag == "-c" || flag == "-dc" || flag == "-dw") {
            options_.product = Product::objects;
            options_.relocatable = flag == "-c" ? options_.relocatable : flag == "-dc";
        } else if (flag == "-dlink" || flag == "-lib") {
            options_.product = flag == "-lib" ? Product::archive : Product::device_link;
            options_.relocatable = options_.relocatable || flag == "-dlink";
        } else if (flag == "-shared") {
            options_.linker_flags.push_back(flag);
        } else if (flag == "-g") {
            options_.host_flags.push_back(flag);
        } else if (flag == "-w") {
            options_.preprocessor_flags.push_back(flag);
        }
        options_.wants_help |= flag == "-h";
        options_.checked |= flag == "--check";
        options_.wants_depfile |= flag == "-MD" || flag == "-MMD";
        options_.wants_phony_targets |= flag == "-MP";
        forwards_unknown_ |= flag.starts_with("-forward");
    }

    void apply_setting(const std::string& flag, const std::string& value) {
        if (flag == "-o") {
            options_.output = value;
        } else if (flag == "-MF" || flag == "--depfile") {
            options_.depfile = value;
            options_.wants_depfile |= flag == "--depfile";
        } else if (flag == "-MT") {
            options_.depfile_target = value;
        } else if (flag == "-std") {
            options_.standard = value;
        } else if (flag == "-rdc") {
            options_.relocatable = choose<bool>(flag, value, {{"true", true}, {"false", false}});
        } else if (flag == "-default-stream") {
            options_.has_stream_per_thread =
                choose<bool>(flag, value, {{"per-thread", true}, {"legacy", false}, {"null", false}});
        } else if (flag == "-x") {
            language_ = choose<Language>(
                flag, value, {{"cu", Language::cuda}, {"c++", Language::cpp}, {"c", Language::c}});
        } else if (flag == "-O") {
            options_.host_flags.push_back(flag + value);
        } else if (flag == "-D" || flag == "-U") {
            options_.preprocessor_flags.push_back(flag + value);
            options_.has_stream_per_thread |=
                flag == "-D" && value.starts_with("CUDA_API_PER_THREAD_DEFAULT_STREAM");
        } else if (flag == "-optf") {
            read_options_file(value);
        } else if (!flag.empty()) {
            // A folder's name may well hold a comma, so only what is no path is taken for a list.
            std::error_code error;
            for (const std::string& item :
                 std::filesystem::exists(value, error) ? Words{value} : items_in(value)) {
                add_item(flag, item);
            }
        }
    }

    void add_item(const std::string& flag, const std::string& item) {
        // The shared runtime is always linked, and stands for these.
        static const std::set<std::string> runtimes = {"cudart", "cudart_static", "cudadevrt", "culibos"};
        if (flag == "-Xcompiler") {
            std::ranges::for_each(words_in(item), [this](const std::string& word) { add_host_flag(word); });
        } else if (flag == "-Xlinker") {
            for (const std::string& word : words_in(item)) {
                options_.linker_flags.insert(options_.linker_flags.end(), {flag, word});
            }
        } else if (flag == "-l" && item == "gomp") {
            options_.uses_openmp = true; // clang has a library of its own
        } else if (flag == "-L" || (flag == "-l" && !runtimes.contains(item))) {
            options_.linker_flags.push_back(flag + item);
        } else if (flag != "-l") {
            options_.preprocessor_flags.insert(options_.preprocessor_flags.end(), {flag, item});
        }
    }

    /// The flag was meant for g++, whose warnings are not clang's: they must not stop the build.
    void add_host_flag(const std::string& flag) {
        if (flag == "-fopenmp") {
            options_.uses_openmp = true;
        } else if (flag.starts_with("-D") || flag.starts_with("-U") || flag.starts_with("-I")) {
            options_.preprocessor_flags.push_back(flag);
        } else if (flag.starts_with("-std=")) {
            // One for C is left out, as clang's own takes in the older ones.
            options_.standard =
                flag.find("++") != std::string::npos ? flag.substr(flag.find('=') + 1) : options_.standard;
        } else if (flag.starts_with("-Wl,") || flag == "-shared" || flag == "-rdynamic") {
            options_.linker_flags.push_back(flag);
        } else if (!flag.starts_with("-Werror") && !flag.starts_with("-pedantic") && flag != "-Wpedantic") {
            options_.host_flags.push_back(flag);
        }
    }

    void read_options_file(const Path& file) {
        constexpr int most_files = 100;
        const auto text = read_file(file);
        if (!text || ++options_files_ > most_files) {
            throw Failure(Cause::bad_input, "The options file '" + file.string() +
                                                "' is missing, or names itself. Check its name and content.");
        }
        const Words words = words_in(*text);
        words_.insert(words_.begin() + static_cast<std::ptrdiff_t>(next_), words.begin(), words.end());
    }

    Language language_of(const Path& file) const {
        static const std::map<std::string, Language> languages = {{".cu", Language::cuda},
                                                                  {".cpp", Language::cpp},
                                                                  {".cc", Language::cpp},
                                                                  {".cxx", Language::cpp},
                                                                  {".c", Language::c},
                                                                  {".o", Language::linker_input},
                                                                  {".a", Language::linker_input},
                                                                  {".so", Language::linker_input}};
        if (std::error_code error; !is_regular_file(file, error)) {
            throw Failure(Cause::bad_input,
                          "There is no file '" + file.string() + "'. Check its name and folder.");
        }
        const bool is_versioned = file.filename().string().find(".so.") != std::string::npos;
        const auto found = languages.find(is_versioned ? ".so" : file.extension().string());
        if (found != languages.end() && (!language_ || found->second == Language::linker_input)) {
            return found->second;
        }
        if (!language_) {
            throw Failure(Cause::bad_input,
                          "Cannot tell what '" + file.string() +
                              "' holds. Its name must end in .cu, .cpp, .c, .o, .a or .so.");
        }
        return *language_;
    }

    Words words_;
    std::size_t next_ = 0;
    Options options_;
    std::vector<Path> files_;
    std::optional<Language> language_;
    bool forwards_unknown_ = false;
    int options_files_ = 0;
};

void check_files(const Options& options) {
    const auto sources = std::ranges::count_if(
        options.inputs, [](const Input& input) { return input.language != Language::linker_input; });
    if (options.inputs.empty() || (options.product == Product::objects && sources == 0)) {
        throw Failure(Cause::bad_input, "There is nothing to compile. Name at least one file.");
    }
    if (options.product == Product::objects && options.output && sources > 1) {
        throw Failure(Cause::bad_input,
                      "-o names one object, and there are several sources. Compile one at a time.");
    }
    for (const Input& input : options.inputs) {
        const bool is_used = options.product != Product::objects || input.language != Language::linker_input;
        if (std::error_code error; is_used && equivalent(input.file, options.output_of(input), error)) {
            throw Failure(Cause::bad_input,
                          "The output would overwrite '" + input.file.string() + "'. Give -o another name.");
        }
    }
}

} // namespace

Path Options::output_of(const Input& input) const {
    return output.value_or(product == Product::objects       ? input.file.filename().replace_extension(".o")
                           : product == Product::device_link ? "a_dlink.o"
                           : product == Product::archive     ? "a.a"
                                                             : "a.out");
}

Options parse_options(Words arguments) {
    Options options = Parser(std::move(arguments)).parse();
    if (!options.wants_help) {
        check_files(options);
    }
    return options;
}

} // namespace warproom::gpu::cpu
