// The rules, the words exchanged with Slurm, and the routes. slurm_cluster_test.cpp has a real Slurm.

#include "../hub/route_roles.hpp"
#include "core/lab/slurm/prospects.hpp"
#include "core/protocol/slurm/json_fields.hpp"
#include "server/slurm/commands.hpp"

using namespace warproom;
using enum SlurmState;

namespace {

constexpr RouteRoles admitted[] = {{"GET /v1/slurm", "ia"},
                                   {"POST /v1/slurm/pools", "a"},
                                   {"DELETE /v1/slurm/pools/{id}", "a"},
                                   {"POST /v1/slurm/jobs/{id}/release", "a"}};

/// In that state since time 0.
WatchedJob job_in(SlurmState state, int runs = 0) {
    return {.job = {.gpus = 1, .state = state}, .node = {.is_ready = state >= serving, .runs = runs}};
}

SlurmJob after_listing(SlurmState before, const std::string& state, const std::string& reason = "None") {
    WatchedJob watched = job_in(before);
    const Sighting sighting{.id = 7, .state = state, .reason = reason};
    follow_slurm(watched, &sighting, 1);
    return watched.job;
}

std::string complaint(const std::function<void()>& work) {
    const auto failure = failure_of(work);
    return failure ? failure->what() : "none";
}

Captured exited(int code, const std::string& output, const std::string& errors = {}) {
    return {{code}, output, errors};
}

} // namespace

class SlurmTest : public QObject {
    Q_OBJECT

private slots:
    void a_queue_causes_as_many_jobs_as_it_can_fill() {
        const SlurmSettings settings{.most_jobs = 3};
        std::vector<WatchedJob> jobs;
        QVERIFY(!steer(jobs, settings, {}, 0));
        QVERIFY(steer(jobs, settings, {.waiting = 1}, 0));
        QVERIFY(!steer(jobs, settings, {.waiting = 1, .waited_s = 19, .has_device = true}, 0));
        QVERIFY(steer(jobs, settings, {.waiting = 1, .waited_s = 20, .has_device = true}, 0));

        jobs = {job_in(submitting), job_in(pending)};
        QVERIFY(!steer(jobs, settings, {.waiting = 16}, 10));
        QVERIFY(steer(jobs, settings, {.waiting = 17}, 10));
        jobs.push_back(job_in(draining, 1));
        QVERIFY(!steer(jobs, settings, {.waiting = 100}, 10));
    }

    void a_node_that_is_out_of_touch_is_waited_for_and_then_given_up() {
        std::vector jobs{job_in(serving), job_in(starting)};
        jobs[0].node = {.trouble = "It fell silent."};
        QVERIFY(!steer(jobs, {.most_jobs = 9}, {.waiting = 16}, 60));
        QVERIFY(steer(jobs, {.most_jobs = 9}, {.waiting = 16}, 61));
        QVERIFY(jobs[0].job.state == failed && jobs[0].job.reason == "It fell silent.");
        QCOMPARE(jobs[1].job.state, starting);
        steer(jobs, {}, {.waiting = 1}, 181);
        QCOMPARE(jobs[1].job.state, failed);
    }

    void idle_jobs_are_released_but_for_those_of_a_class() {
        std::vector jobs{job_in(pending), job_in(serving), job_in(serving, 1), job_in(submitting)};
        steer(jobs, {}, {.is_class_near = true}, 299);
        QCOMPARE(jobs[0].job.state, pending);
        QVERIFY(!steer(jobs, {}, {.is_class_near = true}, 300));
        QCOMPARE(jobs[0].job.state, released);
        QCOMPARE(jobs[1].job.state, serving);
        steer(jobs, {}, {}, 600);
        QCOMPARE(jobs[1].job.state, released);
        QCOMPARE(jobs[2].job.state, serving);
        QCOMPARE(jobs[3].job.state, submitting);
    }

    void a_job_drains_in_time_for_its_longest_run_and_a_class_gets_another() {
        std::vector jobs{job_in(serving, 1)};
        const Demand demand{.is_class_near = true};
        jobs[0].node.left_s = 661;
        QVERIFY(!steer(jobs, {}, demand, 10));
        jobs[0].node.left_s = 660;
        QVERIFY(steer(jobs, {}, demand, 11));
        steer(jobs, {}, demand, 500);
        QCOMPARE(jobs[0].job.state, draining);
        jobs[0].node.runs = 0;
        steer(jobs, {}, demand, 505);
        QCOMPARE(jobs[0].job.state, released);
        QCOMPARE(draining_seconds({.minutes = 10}, 3600), 300.0);
    }

    void a_class_is_near_across_the_end_of_the_week() {
        const Assignment entries[]{{.pool = PoolId{1}, .weekly = WeeklyTime{1, 5, 60}}};
        QVERIFY(!is_class_near(PoolId{1}, entries, {7, 1434}, 10));
        QVERIFY(is_class_near(PoolId{1}, entries, {7, 1435}, 10));
        QVERIFY(is_class_near(PoolId{1}, entries, {1, 59}, 0));
        QVERIFY(!is_class_near(PoolId{1}, entries, {1, 60}, 10));
        QVERIFY(!is_class_near(PoolId{2}, entries, {1, 30}, 10));
    }

    void a_job_follows_what_slurm_says() {
        const SlurmJob adopted = after_listing(submitting, "PENDING", "Priority");
        QVERIFY(adopted.state == pending && adopted.slurm_id == 7);
        QCOMPARE(adopted.reason, "Slurm says PENDING (Priority).");
        QCOMPARE(after_listing(pending, "RUNNING").state, starting);
        QCOMPARE(after_listing(draining, "RUNNING").state, draining);
        QCOMPARE(after_listing(serving, "COMPLETING").state, serving);
        for (const char* state : {"PREEMPTED", "SUSPENDED", "PENDING", "REQUEUED"}) {
            QCOMPARE(after_listing(serving, state).state, preempted);
        }
        QCOMPARE(after_listing(serving, "TIMEOUT").state, timed_out);
        QVERIFY(needs_cancelling({.state = "SUSPENDED"}) && !needs_cancelling({.state = "COMPLETING"}));

        WatchedJob unlisted = job_in(submitting);
        follow_slurm(unlisted, nullptr, doubt_seconds);
        QCOMPARE(unlisted.job.state, submitting);
        follow_slurm(unlisted, nullptr, doubt_seconds + 1);
        QCOMPARE(unlisted.job.state, failed);
    }

    void only_setbacks_make_a_pool_rest() {
        QVERIFY(is_setback({.state = refused}) && is_setback({.state = cancelled}));
        QVERIFY(!is_setback({.machine = MachineId{1}, .state = preempted}) &&
                !is_setback({.state = released}));
        QCOMPARE(resting_seconds(2), 120.0);
        QCOMPARE(resting_seconds(1000), 900.0);
    }

    void a_run_may_wait_for_a_pool_with_no_device() {
        const Requester student{.login = "student1", .entitlements = {{{.pool = PoolId{1}}}}};
        std::vector<Prospect> prospects{{PoolId{1}}, {PoolId{2}}};
        std::vector<Pool> pools{{PoolId{1}, "campus"}, {PoolId{2}, "other"}};
        const Device own{.id = DeviceId{1}, .description = {.architecture = 90}, .online = true};
        const auto offer = [&] { return make_offer_with(prospects, student, {}, pools, {own}); };
        QVERIFY(offer().devices.empty() && offer().awaited_news);
        QVERIFY(offer().awaited == std::vector{PoolId{1}});

        prospects[0].problem = "Slurm is down.";
        QVERIFY(mentions(complaint(offer), "Slurm is down."));
        pools[0].devices = {own.id};
        QVERIFY(offer().devices.size() == 1 && offer().awaited.empty());

        prospects[0].problem.reset();
        QVERIFY(offer().architectures.empty());
        prospects[0].lent = {{.architecture = 80}};
        prospects[0].further_devices = 4;
        QCOMPARE(offer().most_devices, 5);
        QCOMPARE(offer().architectures, (std::vector{80, 90}));
    }

    void settings_cannot_add_to_a_command() {
        for (const char* word : {"", "gpu --wrap=id", "-x", "a\n#SBATCH", "$(id)", "a;b", "a'b", "é"}) {
            for (const auto field : {&SlurmSettings::partition, &SlurmSettings::account, &SlurmSettings::qos,
                                     &SlurmSettings::gpu_type}) {
                SlurmSettings settings;
                settings.*field = word;
                QVERIFY2(failure_of([&] { slurm::submission({}, settings, "job", "code"); }), word);
            }
        }
        const slurm::Request request = slurm::submission(
            {.sbatch_flags = {"--account=fixed"}},
            {.partition = "a,b", .account = "chosen", .gpu_type = "a100", .gpus = 2, .memory_gib = 8}, "job",
            "SECRET");
        std::string line;
        for (const std::string& word : request.arguments) {
            line += word + " ";
        }
        QVERIFY2(mentions(line, "--gres=gpu:a100:2 ") &&
                     mentions(line, "--partition=a,b --account=chosen --mem=8G --account=fixed "),
                 line.c_str());
        QVERIFY(!mentions(line, "SECRET") && mentions(request.input, "SECRET"));
        QVERIFY(!mentions(request.input, "chosen") && !mentions(request.input, "a100"));
    }

    void sbatchs_answer_is_an_id_a_refusal_or_a_doubt() {
        QCOMPARE(slurm::read_receipt(exited(0, "Welcome\n4711;west\n")).id, 4711);
        const auto refusal = slurm::read_receipt(exited(
            1, "", "sbatch: error: AssocMaxSubmitJobLimit\nsbatch: error: Batch job submission failed\n"));
        QVERIFY(refusal.is_refusal);
        QCOMPARE(refusal.complaint, "sbatch says: AssocMaxSubmitJobLimit; Batch job submission failed.");
        for (const Captured& answer :
             {exited(1, "", "Socket timed out on send/recv operation"), exited(0, "what?"),
              Captured{.status = {.signal = 9}, .timed_out = true}}) {
            QVERIFY(!slurm::read_receipt(answer).id && !slurm::read_receipt(answer).is_refusal);
        }
    }

    void a_listing_holds_only_this_hubs_jobs() {
        const auto listed =
            slurm::read_listing(exited(0, "thesis|1|RUNNING|1:00|5|gpu1|None|(null)\n"
                                          "ours-a|2|RUNNING|1-02:03:04|5|gpu1|None|(null)\n"
                                          "ours-b|3|PENDING|UNLIMITED|N/A|n/a|Priority|a|b\n"),
                                "ours-");
        QCOMPARE(listed.size(), 2U);
        QVERIFY(listed[0].id == 2 && listed[0].left_s == 93784 && listed[0].comment.empty());
        QVERIFY(!listed[1].left_s && !listed[1].start && listed[1].comment == "a|b");
        // Neither may pass for a listing without our jobs.
        QVERIFY(failure_of([] { slurm::read_listing(exited(1, ""), "ours-"); }));
        QVERIFY(failure_of([] { slurm::read_listing(exited(0, "ours-a 2 RUNNING\n"), "ours-"); }));
    }

    void a_mistake_in_the_site_file_names_its_line() {
        QCOMPARE(slurm::parse_site("", "slurm.toml").node, "warproom-node");
        QCOMPARE(
            slurm::parse_site("\xEF\xBB\xBFnode_flags = ['--warm', '1']\r\n", "slurm.toml").node_flags.size(),
            2U);
        for (const char* line : {"nodes = '/x'", "node = 'x'", "device = 'tpu'", "poll_seconds = 0",
                                 "node_flags = '-x'", "sbatch_flags = [1]", "[[[", "setup = é"}) {
            const std::string said =
                complaint([&] { slurm::parse_site("\n" + std::string(line), "slurm.toml"); });
            QVERIFY2(mentions(said, "slurm.toml, line 2"), said.c_str());
        }
    }

    void every_route_admits_only_its_roles() {
        TestLab lab;
        verify_roles(lab, {WARPROOM_SLURM_REQUESTS(WARPROOM_ROUTE_OF)}, admitted);
    }

    void the_hub_runs_nothing_without_its_file_and_never_waits_for_slurm() {
        TestLab lab;
        const auto command = [&](std::vector<std::string> words) {
            words.insert(words.begin(), "slurm");
            return TestLab::warproom(lab.admin_home(), words);
        };
        QVERIFY(mentions(command({"set", "campus", "--partition", "gpu", "--time-limit", "2h"}).errors,
                         "slurm.toml"));
        QCOMPARE(command({"set", "campus", "--time-limit", "90"}).status.code, 2);
        QCOMPARE(command({"set", "campus", "--class-jobs", "3"}).status.code, 1);
        const auto pool = from_json<SlurmPool>(command({"set", "Campus", "--gpus=2", "--json"}).output);
        QVERIFY(pool.settings.partition == "gpu" && pool.settings.minutes == 120 && pool.settings.gpus == 2);
        lab.admin().call(api::Assign{.person = lab.admin_person().id, .pool = pool.id});
        QVERIFY(mentions(complaint([&] { lab.admin().call(api::GetBuildTarget{}); }), "slurm.toml"));

        const Path squeue = lab.folder() / "squeue";
        write_file(squeue, "#!/bin/sh\necho $$ >\"$0.id\"\nexec sleep 1000\n");
        permissions(squeue, std::filesystem::perms::owner_all);
        write_file(lab.admin_home().settings_folder() / "slurm.toml",
                   "commands = '" + lab.folder().string() + "'\ntimeout_seconds = 1000");
        QVERIFY(
            eventually([&] { return read_file(lab.folder() / "squeue.id").value_or("").ends_with('\n'); }));
        const pid_t hung = std::stoi(read_file(lab.folder() / "squeue.id").value());
        QVERIFY(!lab.admin().call(api::QueueRun{.key = "one", .program = "scan.cu"}).admission);
        QVERIFY(command({"remove", "campus"}).status.succeeded());
        QCOMPARE(lab.admin().call(api::GetLab{}).pools.size(), 1U);
        QVERIFY(lab.hub().stop().succeeded());
        QVERIFY(!is_alive(hung));
    }
};

QTEST_APPLESS_MAIN(SlurmTest)
#include "slurm_test.moc"
