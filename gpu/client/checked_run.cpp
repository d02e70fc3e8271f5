#include "gpu/client/checked_run.hpp"

#include "gpu/client/session.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace warproom::gpu {
namespace {

struct CallSite {
    std::string function;
    SourceLine where;
    bool uses_result = false;
};

CallSite call_site() {
    const auto* text = static_cast<const char* const*>(::dlsym(RTLD_DEFAULT, call_site_symbol));
    const char* space = text != nullptr && *text != nullptr ? std::strchr(*text, ' ') : nullptr;
    if (space == nullptr) {
        return {};
    }
    char* rest = nullptr;
    const auto line = static_cast<std::uint32_t>(std::strtoul(space, &rest, 10));
    const bool uses_result = **text == '=';
    return {{*text + (uses_result ? 1 : 0), space}, {*rest == ' ' ? rest + 1 : rest, line}, uses_result};
}

std::optional<Finding> explain(const CallSite& call) {
    const std::string& name = call.function;
    Finding finding{
        .key = name + " " + call.where.text(), .where = call.where, .was_heeded = call.uses_result};
    if (name == "cudaLaunchKernel") {
        finding.title = "invalid launch";
        finding.example = "CUDA refused this launch, so the kernel did not run.";
        finding.remedy = "In <<<blocks, threads>>>, there must be at least 1 block, and 1 to 1024 threads in "
                         "all (32 x 32 at most). A block may have 48 KiB of shared memory.";
    } else if (name.starts_with("cudaMemcpy")) {
        finding.title = "invalid copy";
        finding.example = "CUDA refused this " + name + ", so nothing was copied.";
        finding.remedy =
            "The destination comes first, and the direction must match the pointers. The device's "
            "memory must hold that many bytes, and must not have been freed.";
    } else if (name.starts_with("cudaMemset")) {
        finding.title = "invalid fill";
        finding.example = "CUDA refused this " + name + ", so nothing was set.";
        finding.remedy =
            "It needs memory from cudaMalloc that holds that many bytes, and has not been freed.";
    } else if (name.starts_with("cudaFree")) {
        finding.title = "invalid free";
        finding.example = "This " + name + " got a pointer that is free already, or is not its to free.";
        finding.remedy =
            "Free each pointer once: cudaFree for cudaMalloc, cudaFreeHost for cudaMallocHost, and "
            "free for malloc.";
    } else {
        return std::nullopt;
    }
    return finding;
}

} // namespace

CheckedRun* CheckedRun::current() {
    static CheckedRun* const run = [] {
        const char* folder = std::getenv(check_folder_variable);
        return folder != nullptr ? new CheckedRun(folder) : nullptr;
    }();
    return run;
}

SourceLine CheckedRun::call_line() {
    return call_site().where;
}

void CheckedRun::follow_kernel(Session& session) {
    for (bool has_ended = false; !has_ended;) {
        std::vector<Finding> findings;
        session.send(calls::await_findings, &findings, &has_ended);
        const std::lock_guard lock(mutex_);
        of_device_ = {true, std::move(findings)};
        save();
    }
}

template <class Change>
void CheckedRun::change_and_save(Change change) noexcept {
    try {
        const std::lock_guard lock(mutex_);
        change();
        save();
    } catch (const std::exception& error) {
        static_cast<void>(std::fprintf(stderr, "warproom: %s\n", error.what()));
    }
}

void CheckedRun::note_failed_call(Status status) noexcept {
    const bool is_nonsense = status == cudaErrorInvalidValue || status == cudaErrorInvalidMemcpyDirection ||
                             status == cudaErrorInvalidSymbol;
    change_and_save([&] {
        const std::optional<Finding> finding = is_nonsense ? explain(call_site()) : std::nullopt;
        last_refusal_ = finding ? finding->key : "";
        if (finding) {
            add_finding(of_calls_, *finding);
        }
    });
}

void CheckedRun::note_error_read() noexcept {
    change_and_save([this] {
        for (Finding& finding : of_calls_) {
            finding.was_heeded =
                finding.was_heeded || (finding.key == last_refusal_ && call_site().uses_result);
        }
    });
}

void CheckedRun::save() {
    CheckReport report = of_device_;
    report.findings.insert(report.findings.begin(), of_calls_.begin(), of_calls_.end());
    Bytes bytes = wire::encode(report);
    if (bytes == saved_) {
        return;
    }
    const std::string name = folder_ + "/" + std::to_string(::getpid());
    const std::string draft = name + ".draft";
    std::FILE* file = std::fopen(draft.c_str(), "we");
    const bool is_written = file != nullptr && std::fwrite(bytes.data(), bytes.size(), 1, file) == 1;
    if (file == nullptr || std::fclose(file) != 0 || !is_written ||
        std::rename(draft.c_str(), name.c_str()) != 0) {
        throw system_failure(Cause::internal, "Could not save what the check found in " + folder_);
    }
    saved_ = std::move(bytes);
}

} // namespace warproom::gpu
