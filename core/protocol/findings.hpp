#pragma once

// What a checked run finds, on its way from the device through the program's library to `warproom run`.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warproom {

/// Makes a run a checked one. It names a folder, in which each process keeps its `CheckReport` up to date.
inline constexpr const char* check_folder_variable = "WARPROOM_CHECK_FOLDER";

/// A checked program points this thread-local `const char*` at "FUNCTION LINE FILE" before each CUDA call.
/// An "=" comes first if it uses the call's result.
inline constexpr const char* call_site_symbol = "warproom_call_site";

struct SourceLine {
    std::string file; ///< as the compiler was given it; empty if unknown
    std::uint32_t line = 0;

    std::string text() const { return file + ":" + std::to_string(line); }
    auto operator<=>(const SourceLine&) const = default;
};

struct Finding {
    struct Note {
        SourceLine where;
        std::string text;
    };

    std::string key; ///< the same whenever the same mistake is made
    bool is_advice = false;
    SourceLine where;
    std::string title;
    std::string example; ///< what happened the first time
    std::string remedy;
    std::optional<Note> note;
    std::uint64_t count = 1;
    bool was_heeded = false; ///< a refused call whose error the program looked at, and so may have meant
};

struct CheckReport {
    bool has_launched = false;
    std::vector<Finding> findings;
};

/// Counts it with an earlier one of the same key, if there is one.
inline void add_finding(std::vector<Finding>& findings, const Finding& finding) {
    const auto earlier = std::ranges::find(findings, finding.key, &Finding::key);
    if (earlier == findings.end()) {
        findings.push_back(finding);
    } else {
        earlier->count += finding.count;
    }
}

} // namespace warproom
