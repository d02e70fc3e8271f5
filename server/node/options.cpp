#include "server/node/options.hpp"

#include "core/lab/pool_rules.hpp"
#include "server/node/entrance.hpp"

#include <unistd.h>

#include <charconv>
#include <sstream>

namespace warproom::node {
namespace {

Offer parse_offer(const std::string& word) {
    const std::map<std::string, Offer> offers{{"auto", Offer::automatic},
                                              {"gpu", Offer::gpu},
                                              {"cpu", Offer::cpu},
                                              {"opencl", Offer::opencl},
                                              {"all", Offer::all}};
    if (!offers.contains(word)) {
        throw Failure(Cause::bad_input, "'" + word + "' is not auto, gpu, cpu, opencl or all.");
    }
    return offers.at(word);
}

bool parse_switch(const std::string& word) {
    if (word != "on" && word != "off") {
        throw Failure(Cause::bad_input, "'" + word + "' is neither on nor off.");
    }
    return word == "on";
}

void parse_budget(const std::string& text, Options& options) {
    const Failure wrong(Cause::bad_input,
                        "'" + text + "' is neither a share such as 25% nor a size such as 2GiB.");
    if (!text.ends_with('%')) {
        try {
            options.budget_bytes = parse_memory(text);
            return;
        } catch (const Failure&) {
            throw Failure(wrong);
        }
    }
    double percent = -1;
    const char* end = text.data() + text.size() - 1;
    if (std::from_chars(text.data(), end, percent).ptr != end || !(percent >= 0 && percent <= 100)) {
        throw Failure(wrong);
    }
    options.budget_share = percent / 100;
}

std::vector<Path> parse_folders(const std::string& text) {
    std::vector<Path> folders;
    std::istringstream list(text);
    for (std::string folder; std::getline(list, folder, ':');) {
        if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored)) {
            throw Failure(Cause::bad_input, "'" + folder + "' is not a folder.");
        }
        folders.push_back((std::filesystem::absolute(folder) / ".").lexically_normal().parent_path());
        if (folders.back() == "/") {
            throw Failure(Cause::bad_input, "Every student can read these folders, so name less than '/'.");
        }
    }
    return folders;
}

} // namespace

std::vector<Flag> Options::flags() {
    using Text = const std::string&;
    std::vector<Flag> all = join.flags();
    all.insert(
        all.end(),
        {{"--listen", "ADDRESS", "The address to listen on (default: all)",
          [this](Text text) { listen = text; }},
         {"--port", "N",
          "The TCP port (default: " + std::to_string(usual_port) + " if it is free; 0: any free one)",
          [this](Text text) { port = parse_whole_number(text, 0, 65535); }},
         {"--advertise", "HOST", "Where lab PCs reach this server (default: the address that the hub sees)",
          [this](Text text) { advertise = text; }},
         {"--device", "auto|gpu|cpu|opencl|all",
          "What to offer (default auto: the GPUs, or else the CPU device)",
          [this](Text text) { offer = parse_offer(text); }},
         {"--opencl", "on|off", "Whether OpenCL programs run on what its platforms reach (default on)",
          [this](Text text) { uses_opencl = parse_switch(text); }},
         {"--warm", "N",
          "Fresh workers to have ready (default: as many as a GPU's budget holds, 1 for other devices)",
          [this](Text text) { warm = parse_whole_number(text, 0, 1000); }},
         {"--keep-seconds", "N",
          "How long a used worker is kept for the same person (default 900; 0: not at all)",
          [this](Text text) { keep_seconds = parse_whole_number(text, 0, 7 * 24 * 3600); }},
         {"--warm-budget", "SIZE", "Each device's memory for warm and kept workers, as 25% (default) or 2GiB",
          [this](Text text) { parse_budget(text, *this); }},
         {"--tools", "FOLDER[:FOLDER...]", "Further folders that jobs may read, such as a Python environment",
          [this](Text text) { tools = parse_folders(text); }},
         {"--unshared", "", "For one's own programs: no sandbox, and the loopback address alone",
          [this](Text) { is_shared = false; }}});
    return all;
}

WorkerRules Options::rules_for(const DeviceDescription& device, std::size_t devices) const {
    // Each idle GPU worker also holds about this much of the server's memory, of which all may take a
    // quarter.
    constexpr std::uint64_t host_bytes = std::uint64_t{160} << 20;
    const auto room =
        static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE)) / 4 / devices;
    const bool fills_budget = is_shared && !warm && device.kind == DeviceKind::cuda;
    const auto share = static_cast<std::uint64_t>(budget_share * static_cast<double>(device.memory_bytes));
    return {.warm = warm.value_or(device.kind == DeviceKind::cuda ? 2 : 1),
            .most_spare = fills_budget ? static_cast<int>(
                                             std::min<std::uint64_t>(room / host_bytes, most_spare_workers))
                                       : 0,
            .keep = std::chrono::seconds(keep_seconds),
            .budget_bytes = budget_bytes.value_or(share)};
}

} // namespace warproom::node
