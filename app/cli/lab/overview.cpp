#include "app/cli/exit_status.hpp"
#include "app/cli/lab/commands.hpp"
#include "app/cli/lab/lab_view.hpp"
#include "app/cli/launch/slot_request.hpp"

#include <algorithm>
#include <cstdio>

namespace warproom::cli {
namespace {

std::string format_figure(const char* pattern, std::optional<double> value, double scale = 1) {
    char text[40] = "-";
    if (value) {
        std::snprintf(text, sizeof text, pattern, *value * scale);
    }
    return text;
}

std::string format_seconds(std::optional<double> seconds) {
    return seconds && *seconds < 1 ? format_figure("%.1f ms", seconds, 1000)
                                   : format_figure("%.2f s", seconds);
}

std::string format_memory(const Device& device) {
    constexpr double per_gib = 1.0 / (1 << 30);
    const auto used = device.load.memory_used_bytes;
    return (used ? format_figure("%.1f of ", static_cast<double>(*used), per_gib) : "") +
           format_figure("%.1f GiB", static_cast<double>(device.description.memory_bytes), per_gib);
}

std::string count_online(const api::Lab& lab, MachineKind kind) {
    int all = 0;
    int online = 0;
    for (const Machine& machine : lab.machines) {
        all += machine.kind == kind ? 1 : 0;
        online += machine.kind == kind && machine.online ? 1 : 0;
    }
    return std::to_string(online) + " of " + std::to_string(all) + " online";
}

std::string state_of(const Device& device) {
    return !device.online    ? "offline"
           : device.problem  ? "refusing"
           : device.draining ? (device.running > 0 ? "draining" : "drained")
                             : "online";
}

std::string kind_of(const DeviceDescription& device) {
    return std::string(device.is_gpu() ? "GPU" : "CPU") + (device.kind == DeviceKind::opencl ? ", OpenCL only"
                                                           : device.opencl                   ? ", OpenCL too"
                                                                                             : "");
}

void print_devices(const api::Lab& lab) {
    std::vector<Row> rows;
    rows.reserve(lab.devices.size());
    for (const Device& device : lab.devices) {
        rows.push_back({device.label, kind_of(device.description), device.description.name, state_of(device),
                        std::to_string(device.running) + " of " + std::to_string(device.runs_at_once),
                        format_figure("%.0f%%", device.load.busy, 100), format_memory(device)});
    }
    print_table({"DEVICE", "KIND", "NAME", "STATE", "RUNS", "BUSY", "MEMORY"}, rows, "There are no devices.");
    for (const Device& device : lab.devices) {
        if (device.problem) {
            print(device.label + " refuses runs. " + *device.problem);
        }
    }
}

JsonObject json(const Run& run) {
    const RunReport report = run.report.value_or(RunReport{});
    return JsonObject()
        .add("id", number(run.id))
        .add("person", run.person)
        .add("machine", run.machine)
        .add("device", run.device)
        .add("program", run.program)
        .add("outcome", run.report ? std::optional(to_string(report.outcome)) : std::nullopt)
        .add("exit_code", report.exit_code)
        .add("started", format_utc(run.started))
        .add("wall_s", report.wall_s)
        .add("queue_s", report.queue_s)
        .add("forwarding_s", report.forwarding_s)
        .add("gpu_s", report.gpu_s)
        .add("calls", report.calls)
        .add("round_trips", report.round_trips)
        .add("bytes_in", report.bytes_in)
        .add("bytes_out", report.bytes_out)
        .add("detail", report.detail.empty() ? std::nullopt : std::optional(report.detail));
}

std::vector<JsonObject> json(const std::vector<Run>& runs) {
    std::vector<JsonObject> objects;
    objects.reserve(runs.size());
    for (const Run& run : runs) {
        objects.push_back(json(run));
    }
    return objects;
}

std::vector<JsonObject> json(const std::vector<QueuedRun>& queue) {
    std::vector<JsonObject> objects;
    objects.reserve(queue.size());
    for (const QueuedRun& run : queue) {
        objects.push_back(JsonObject()
                              .add("id", number(run.id))
                              .add("person", run.person)
                              .add("machine", run.machine)
                              .add("program", run.program)
                              .add("since", format_utc(run.since))
                              .add("place", run.place)
                              .add("wait_s", run.wait_s));
    }
    return objects;
}

std::vector<Run> fetch_runs(HubLink& hub, std::optional<int> last) {
    std::vector<Run> newest_first;
    api::ListRuns request{.last = last};
    do {
        const api::Runs page = hub.call(request);
        newest_first.insert(newest_first.end(), page.runs.rbegin(), page.runs.rend());
        request.before = page.next;
        if (last) {
            request.last = *last - static_cast<int>(newest_first.size());
        }
    } while (request.before && request.last != 0);
    return {newest_first.rbegin(), newest_first.rend()};
}

} // namespace

void show_status(Format format) {
    HubLink hub(Home::current());
    const api::Identity me = hub.call(api::WhoAmI{});
    hub.deliver_kept_reports();
    std::optional<std::string> target;
    std::optional<std::string> refusal;
    try {
        target = describe(hub.call(api::GetBuildTarget{}));
    } catch (const Failure& failure) {
        refusal = failure.what();
    }
    const LabView lab(hub.call(api::GetLab{}));
    const api::Lab& records = lab.records();
    const std::string address = hub.address().host + ":" + std::to_string(hub.address().port);

    if (format == Format::json) {
        print(JsonObject()
                  .add("hub", address)
                  .add("version", me.hub_version)
                  .add("embedded", me.embedded)
                  .add("person", LabView::json(me.person))
                  .add("target", target)
                  .add("refusal", refusal)
                  .add("machines", lab.json(records.machines))
                  .add("devices", lab.json(records.devices))
                  .add("running", json(records.running))
                  .add("queue", json(records.queue))
                  .text());
        return;
    }
    print("Hub:        " + address + (me.embedded ? " (the embedded lab)" : "") + ", Warproom " +
          me.hub_version);
    print("Signed in:  " + me.person.login + " (" + to_string(me.person.role) + ")");
    print("Runs go to: " + (target ? *target : "nowhere yet. " + *refusal));
    if (me.person.role != Role::student) {
        print("Servers:    " + count_online(records, MachineKind::server));
        print("Lab PCs:    " + count_online(records, MachineKind::pc));
    }
    print("Running:    " + std::to_string(records.running.size()) +
          (records.queue.empty() ? "" : ", and " + std::to_string(records.queue.size()) + " waiting") + "\n");
    print_devices(records);
}

void show_usage(std::optional<int> last, Format format) {
    if (last && *last < 1) {
        throw WrongUsage("--last takes a number of runs from 1 up.");
    }
    HubLink hub(Home::current());
    hub.deliver_kept_reports();
    const std::vector<Run> runs = fetch_runs(hub, last);
    if (format == Format::json) {
        print(JsonObject().add("runs", json(runs)).text());
        return;
    }
    std::vector<Row> rows;
    for (const Run& run : runs) {
        const RunReport report = run.report.value_or(RunReport{});
        std::string outcome = to_string(report.outcome);
        if (report.outcome == Outcome::failed && report.exit_code) {
            outcome += " (" + std::to_string(*report.exit_code) + ")";
        }
        rows.push_back({std::to_string(number(run.id)), format_local(run.started), run.person,
                        run.machine.value_or("-"), run.device.value_or("-"), run.program, outcome,
                        format_seconds(report.wall_s), format_seconds(report.queue_s),
                        format_seconds(report.forwarding_s), format_seconds(report.gpu_s)});
    }
    print_table({"RUN", "STARTED", "PERSON", "MACHINE", "DEVICE", "PROGRAM", "OUTCOME", "WALL", "QUEUE",
                 "FORWARDING", "ON DEVICE"},
                rows, "Nothing has run yet. Try 'warproom run FILE.cu'.");
}

void show_queue(Format format) {
    const api::Lab lab = HubLink(Home::current()).call(api::GetLab{});
    if (format == Format::json) {
        print(JsonObject().add("running", json(lab.running)).add("queue", json(lab.queue)).text());
        return;
    }
    std::vector<Row> rows;
    rows.reserve(lab.running.size() + lab.queue.size());
    for (const Run& run : lab.running) {
        rows.push_back({std::to_string(number(run.id)), run.person, run.machine.value_or("-"), run.program,
                        format_figure("%.0f s", lab.now - run.started), "on " + run.device.value_or("")});
    }
    for (const QueuedRun& run : lab.queue) {
        rows.push_back({std::to_string(number(run.id)), run.person, run.machine.value_or("-"), run.program,
                        format_figure("%.0f s", lab.now - run.since),
                        "waiting: " + describe_place(run.place, run.wait_s)});
    }
    print_table({"RUN", "PERSON", "MACHINE", "PROGRAM", "FOR", "STATE"}, rows,
                "Nothing is running or waiting.");
}

void end_run(std::int64_t id, Format format) {
    HubLink(Home::current()).call(api::EndRun{RunId{id}});
    print(format == Format::json ? JsonObject().add("ended", id).text()
                                 : "Ended run " + std::to_string(id) + ".");
}

} // namespace warproom::cli
