#include "core/statistics/metrics.hpp"

#include "core/protocol/names.hpp"

#include <charconv>

namespace warproom {
namespace {

std::string digits_of(double value) {
    char digits[32];
    return {digits, std::to_chars(digits, std::end(digits), value).ptr};
}

std::string label(const char* name, const std::string& value) {
    std::string text = std::string(name) + "=\"";
    for (const char character : value) {
        text += character == '"' || character == '\\' ? std::string{'\\', character}
                : character == '\n'                   ? "\\n"
                                                      : std::string{character};
    }
    return text + '"';
}

class Page {
public:
    void begin(const std::string& name, const char* type, const char* help) {
        name_ = "warproom_" + name;
        text_ += "# HELP " + name_ + " " + help + "\n# TYPE " + name_ + " " + type + "\n";
    }
    /// An unknown value is left out, which Prometheus shows as a gap.
    void add(const std::string& labels, std::optional<double> value, const char* suffix = "") {
        if (value) {
            text_ +=
                name_ + suffix + (labels.empty() ? "" : "{" + labels + "}") + " " + digits_of(*value) + "\n";
        }
    }
    const std::string& text() const { return text_; }

private:
    std::string name_;
    std::string text_;
};

void add_gauges(Page& page, const LabGauges& lab) {
    const auto gauge = [&](const char* name, const char* help, auto read, bool needs_online = true) {
        page.begin(name, "gauge", help);
        for (const Device& device : lab.devices) {
            if (device.online || !needs_online) {
                page.add(label("device", device.label), read(device));
            }
        }
    };
    gauge(
        "device_online", "1 while the device reports.", [](const Device& one) { return one.online ? 1 : 0; },
        false);
    gauge("device_busy_ratio", "The device's load.", [](const Device& one) { return one.load.busy; });
    gauge("device_memory_used_bytes", "Device memory in use.",
          [](const Device& one) { return one.load.memory_used_bytes; });
    gauge("device_memory_bytes", "All of the device's memory.",
          [](const Device& one) { return one.description.memory_bytes; });
    gauge("device_temperature_celsius", "The device's temperature.",
          [](const Device& one) { return one.load.temperature_c; });
    gauge("device_runs", "Runs that hold the device.", [](const Device& one) { return one.running; });
    gauge("device_slots", "How many runs may hold the device at once.",
          [](const Device& one) { return one.runs_at_once; });
    page.begin("queued_runs", "gauge", "Runs that wait for a slot.");
    page.add("", lab.queued);
    page.begin("machine_online", "gauge", "1 while the GPU server or lab PC reports.");
    for (const Machine& machine : lab.machines) {
        page.add(label("machine", machine.name) + "," + label("kind", to_string(machine.kind)),
                 machine.online ? 1 : 0);
    }
}

} // namespace

void Metrics::count(const RunFact& fact, const RunFact* before) {
    if (before == nullptr) {
        ++runs_[{fact.purpose, fact.outcome}];
    }
    if (is_known(fact.gpu_s)) {
        const float counted = before != nullptr && is_known(before->gpu_s) ? before->gpu_s : 0;
        gpu_s_[fact.device] += std::max(0.0F, fact.gpu_s - counted);
    }
    if (!fact.is_labs() && is_known(fact.queue_s) && (before == nullptr || !is_known(before->queue_s))) {
        ++waits_;
        waited_s_ += fact.queue_s;
        for (std::size_t bound = 0; bound < wait_bounds_s.size(); ++bound) {
            waits_within_[bound] += fact.queue_s <= static_cast<float>(wait_bounds_s[bound]) ? 1 : 0;
        }
    }
}

std::string Metrics::text(const LabGauges& lab) const {
    const auto count_of = [](const auto& counts, const auto& key) {
        const auto found = counts.find(key);
        return found != counts.end() ? found->second : 0;
    };
    Page page;
    add_gauges(page, lab);
    // With those that are still 0, or Prometheus would miss the first rise of each.
    page.begin("runs_total", "counter", "Runs that have ended since the hub started.");
    for (int purpose = 0; purpose <= static_cast<int>(Purpose::measuring); ++purpose) {
        for (int outcome = 0; outcome <= static_cast<int>(Outcome::lab_failure); ++outcome) {
            const std::pair key(static_cast<Purpose>(purpose), static_cast<Outcome>(outcome));
            page.add(label("purpose", to_string(key.first)) + "," + label("outcome", to_string(key.second)),
                     count_of(runs_, key));
        }
    }
    page.begin("gpu_seconds_total", "counter", "The time that the device worked for those runs.");
    for (const Device& device : lab.devices) {
        page.add(label("device", device.label), count_of(gpu_s_, static_cast<std::int32_t>(device.id)));
    }
    page.begin("queue_wait_seconds", "histogram",
               "How long people's own runs waited for a slot and a worker.");
    for (std::size_t bound = 0; bound < wait_bounds_s.size(); ++bound) {
        page.add(label("le", digits_of(wait_bounds_s[bound])), waits_within_[bound], "_bucket");
    }
    page.add(label("le", "+Inf"), waits_, "_bucket");
    page.add("", waited_s_, "_sum");
    page.add("", waits_, "_count");
    return page.text();
}

} // namespace warproom
