#include "server/node/options.hpp"

#include "server/node/entrance.hpp"

#include <charconv>
#include <cmath>

namespace warproom::node {
namespace {

Offer parse_offer(const std::string& word) {
    const std::map<std::string, Offer> offers{
        {"auto", Offer::automatic}, {"gpu", Offer::gpu}, {"cpu", Offer::cpu}, {"all", Offer::all}};
    if (!offers.contains(word)) {
        throw Failure(Cause::bad_input, "'" + word + "' is not auto, gpu, cpu or all.");
    }
    return offers.at(word);
}

void parse_budget(const std::string& text, Options& options) {
    const std::map<std::string, int> powers{{"m", 20}, {"mb", 20}, {"mib", 20},
                                            {"g", 30}, {"gb", 30}, {"gib", 30}};
    double amount = -1;
    const char* end = text.data() + text.size();
    std::string unit(std::from_chars(text.data(), end, amount).ptr, end);
    std::erase(unit, ' ');
    std::ranges::transform(unit, unit.begin(), [](unsigned char letter) { return std::tolower(letter); });
    if (amount >= 0 && amount <= 100 && unit == "%") {
        options.budget_share = amount / 100;
    } else if (amount >= 0 && amount <= 1e9 && powers.contains(unit)) {
        options.budget_bytes = static_cast<std::uint64_t>(std::ldexp(amount, powers.at(unit)));
    } else {
        throw Failure(Cause::bad_input,
                      "'" + text + "' is neither a share such as 15% nor a size such as 2GiB.");
    }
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
         {"--device", "auto|gpu|cpu|all", "What to offer (default auto: the GPUs, or else the CPU device)",
          [this](Text text) { offer = parse_offer(text); }},
         {"--warm", "N", "Fresh workers to have ready (default: 2 for each GPU, 1 for the CPU device)",
          [this](Text text) { warm = parse_whole_number(text, 0, 1000); }},
         {"--keep-seconds", "N",
          "How long a used worker is kept for the same person (default 900; 0: not at all)",
          [this](Text text) { keep_seconds = parse_whole_number(text, 0, 7 * 24 * 3600); }},
         {"--warm-budget", "SIZE", "Each device's memory for warm and kept workers, as 15% (default) or 2GiB",
          [this](Text text) { parse_budget(text, *this); }}});
    return all;
}

WorkerRules Options::rules_for(const DeviceDescription& device) const {
    const auto share = static_cast<std::uint64_t>(budget_share * static_cast<double>(device.memory_bytes));
    return {.warm = warm.value_or(device.kind == DeviceKind::cuda ? 2 : 1),
            .keep = std::chrono::seconds(keep_seconds),
            .budget_bytes = budget_bytes.value_or(share)};
}

} // namespace warproom::node
