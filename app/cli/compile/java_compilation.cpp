// A Java program, built against Warproom's jar. It becomes one file, as the cache and a job expect: a script
// that starts the JVM, with the classes behind it as a jar.

#include "app/cli/compile/host_compilation.hpp"
#include "app/terminal/output.hpp"
#include "core/process/capture.hpp"
#include "core/protocol/job_messages.hpp"

#include <algorithm>

namespace warproom::cli {
namespace {

namespace fs = std::filesystem;

/// So that what a PC's newer JDK accepts, the node's does too.
constexpr const char* release_flag = "--release=17";

Failure missing_jdk() {
    return {Cause::not_found,
            "A Java program needs a JDK, 17 or later, and no working one was found. Install "
            "the package 'default-jdk-headless', or put a JDK's bin folder first in PATH."};
}

/// Its real place, so that the other tools come from the same JDK.
Path require_javac() {
    std::error_code missing;
    Path javac = fs::canonical(find_program("javac").value_or(""), missing);
    for (const char* tool : {"java", "jar"}) {
        if (missing || !exists(javac.parent_path() / tool)) {
            throw missing_jdk();
        }
    }
    return javac;
}

std::string quoted_word(const std::string& word) {
    std::string text = "'";
    for (const char letter : word) {
        text += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    }
    return text + "'";
}

/// With its package, which javac has made into folders. Of several, the one that lies as its source does.
std::optional<std::string> class_of(const Path& source, const Path& classes) {
    const std::string place = fs::absolute(source).lexically_normal().replace_extension();
    std::vector<std::string> names;
    for (const Path& file : fs::recursive_directory_iterator(classes)) {
        if (file.extension() == ".class" && file.stem() == source.stem()) {
            names.push_back(file.lexically_relative(classes).replace_extension());
        }
    }
    if (names.empty()) {
        return std::nullopt;
    }
    std::string name = std::ranges::max(names, {}, [&](const std::string& each) {
        return std::pair(place.ends_with("/" + each), each.size());
    });
    std::ranges::replace(name, '/', '.');
    return name;
}

class JavaCompilation : public HostCompilation {
public:
    explicit JavaCompilation(const Build& build) : HostCompilation(build, require_javac()) {
        if (!build.flags.empty()) {
            throw Failure(Cause::bad_input, "A Java program takes no compiler flags. Leave out " +
                                                build.flags.front().spelled() +
                                                ", or call javac yourself in 'warproom shell'.");
        }
        if (!exists(java_library())) {
            throw Failure(Cause::not_found,
                          java_library().string() +
                              " is missing. Build Warproom with a JDK, or install that part.");
        }
    }

private:
    /// The JDK's tools are over before a better compiler or collector could pay. Their messages are read by
    /// the desktop, and so must be in English.
    static Arguments for_tool(const Arguments& words) {
        Arguments all{"-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-Xmx1g", "-J-Duser.language=en"};
        all.insert(all.end(), words.begin(), words.end());
        return all;
    }

    Arguments flags() const override {
        return {release_flag, "-encoding", "UTF-8", "-g", "-proc:none", "-cp", java_library()};
    }

    bool make(Work& work) const override {
        const Path classes = make_private_folder(work.draft / "classes");
        Arguments words = for_tool(flags());
        words.insert(words.end(), {"-d", classes});
        for (const std::string& source : host_sources()) {
            words.push_back(source.starts_with('@') ? "./" + source : source); // or it is a list of options
        }
        if (!work.run(compiler(), words)) {
            return false;
        }
        const Path& first = build().sources.front();
        const std::optional<std::string> main_class = class_of(first, classes);
        if (!main_class) {
            say(first.string() + " has no class '" + first.stem().string() +
                "' to start from. Give the class that has main() its file's name, and name that file first.");
            return false;
        }
        const Path jar = work.draft / "classes.jar";
        if (!work.run(jdk_tool("jar"), for_tool({"-cMf", jar, "-C", classes, "."}))) {
            return false;
        }
        write_file(work.program, script(*main_class, work.is_for_job) + read_file(jar).value());
        fs::permissions(work.program, fs::perms::owner_exec, fs::perm_options::add);
        work.inputs.insert(java_library());
        return true;
    }

    std::string script(const std::string& main_class, bool is_for_job) const {
        // The JVM would print its warnings among the results.
        std::string options = "-Xlog:disable -Xlog:all=warning:stderr";
        if (is_for_job) {
            // It would size its heap and its collector's threads by the whole server. With this, a program
            // that wants too much gets an OutOfMemoryError, and its line.
            options += " -XX:+UseSerialGC -Xmx" + std::to_string(job::most_step_bytes / 2);
        }
        return "#!/bin/sh\nexec " + quoted_word(jdk_tool("java")) + " " + options +
               " -cp \"$0\":" + quoted_word(java_library()) + " " + quoted_word(main_class) + " \"$@\"\n";
    }

    void require_working_compiler(const Path& /*scratch*/) const override {
        if (!run_and_capture({.program = compiler(), .arguments = for_tool({release_flag, "--version"})})
                 .status.succeeded()) {
            throw missing_jdk();
        }
    }

    Path jdk_tool(const char* name) const { return compiler().parent_path() / name; }
};

} // namespace

std::unique_ptr<HostCompilation> java_compilation(const Build& build) {
    return std::make_unique<JavaCompilation>(build);
}

} // namespace warproom::cli
