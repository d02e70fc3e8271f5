#pragma once

#include "../played_machines.hpp"
#include "core/protocol/placement/routes.hpp"

#include <thread>

namespace warproom {

/// A pool of north/gpu0, which is large, and south/gpu0, which is small and has no double precision. The test
/// plays their nodes, and the launchers of student1 to student3.
struct MixedLab {
    MixedLab() {
        south.heartbeat.devices.front().description = {"GPU-a", DeviceKind::cuda, "Small", 1U << 28U, 86, 10,
                                                       false};
        north.heartbeat.devices.front().load = south.heartbeat.devices.front().load = {};
        beat();
        const std::vector devices{lab.device("north/gpu0").id, lab.device("south/gpu0").id};
        const PoolId pool = lab.admin().call(api::SavePool{"lab", devices}).id;
        for (const char* login : {"student1", "student2", "student3"}) {
            students.push_back(lab.add_person(login, lab.home(login)));
            lab.admin().call(api::Assign{.person = students.back().id, .pool = pool});
        }
    }

    void beat() {
        north.beat();
        south.beat();
    }
    HubClient as(int student) { return TestLab::client(lab.home("student" + std::to_string(student))); }
    api::Turn ask(int student, api::QueueRun request) {
        beat();
        request.key = request.key.empty() ? std::to_string(++keys) : request.key;
        return as(student).call(request);
    }
    void end(int student, RunId run, const RunReport& report = {.gpu_s = 0.0001}) {
        as(student).call(api::ReportRun{run, report});
    }
    /// The hub believes no more time than has passed.
    PlacedRun run(int student, const api::QueueRun& request, double gpu_s = 0.0001) {
        const RunId id = ask(student, request).admission.value().run;
        std::this_thread::sleep_for(std::chrono::duration<double>(gpu_s));
        end(student, id, {.gpu_s = gpu_s});
        return placed(id);
    }
    PlacedRun placed(RunId run) { return lab.admin().call(api::GetPlacement{run}); }
    static api::QueueRun on(const std::string& device, const std::string& program) {
        return {.program = program, .needs = Needs{.device = device}};
    }

    TestLab lab;
    PlayedMachine north{lab, MachineKind::server, "north"};
    PlayedMachine south{lab, MachineKind::server, "south"};
    std::vector<Person> students;
    int keys = 0;
};

} // namespace warproom
