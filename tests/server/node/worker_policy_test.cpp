#include "core/lab/worker_policy.hpp"

#include <QTest>

using namespace warproom;
using namespace warproom::node;
using namespace std::chrono_literals;

namespace {

constexpr std::uint64_t worker_bytes = std::uint64_t{500} << 20;
constexpr PersonId ana{1};
constexpr PersonId ben{2};
constexpr PersonId cho{3};

template <class Id>
QString text(Id id) {
    return QString::number(number(id));
}

QString describe(const Action& action) {
    if (const auto* start = std::get_if<StartWorker>(&action)) {
        return "start " + text(start->worker) + (start->is_for_guest ? " for a guest" : "");
    }
    if (const auto* give = std::get_if<GiveWorker>(&action)) {
        return "give " + text(give->worker) + " to " + text(give->run);
    }
    if (const auto* kill = std::get_if<KillWorker>(&action)) {
        return "kill " + text(kill->worker) + (kill->complaint.empty() ? "" : " with a complaint");
    }
    if (const auto* job = std::get_if<StartJob>(&action)) {
        return "job " + text(job->run);
    }
    const auto& refusal = std::get<RefuseRun>(action);
    return "refuse " + text(refusal.run) + ": " + QString::fromStdString(refusal.reason);
}

/// A policy and its clock. Each step gives the decisions that follow, as words.
class Scene {
public:
    explicit Scene(const WorkerRules& rules) : policy_(rules) {}

    /// With `warm` workers, numbered from 1, ready.
    static Scene warmed(int warm, int room = 20, Duration keep = 900s) {
        Scene scene({.warm = warm, .keep = keep, .budget_bytes = static_cast<unsigned>(room) * worker_bytes});
        scene.pass(0s);
        for (int worker = 1; worker <= warm; ++worker) {
            scene.ready(worker);
        }
        return scene;
    }

    QString pass(Duration time) {
        now_ += time;
        QStringList words;
        for (const Action& action : policy_.decide(now_)) {
            words << describe(action);
        }
        return words.join(", ");
    }
    QString arrive(int run, PersonId person, const Claim& claim = {}) {
        policy_.run_arrived(RunId{run}, person, now_, claim);
        return pass(0s);
    }
    QString end_job(int run) {
        policy_.job_ended(RunId{run});
        return pass(0s);
    }
    QString leave(int run) {
        policy_.run_left(RunId{run});
        return pass(0s);
    }
    QString ready(int worker) {
        policy_.worker_ready(WorkerId(worker), worker_bytes, now_);
        return pass(0s);
    }
    QString end_run(int worker) {
        policy_.run_ended(WorkerId(worker), now_);
        return pass(0s);
    }
    QString finish(int worker) {
        const QString first = end_run(worker);
        return first + ready(worker);
    }
    QString lose(int worker) {
        policy_.worker_gone(WorkerId(worker), "no memory", now_);
        return pass(0s);
    }
    QString exit(int worker) {
        policy_.worker_exited(WorkerId(worker));
        return pass(0s);
    }
    std::optional<std::string> problem() const { return policy_.problem(); }
    Duration until_next_decision() const { return policy_.next_decision() - now_; }

private:
    WorkerPolicy policy_;
    Time now_ = Time() + 1h;
};

} // namespace

class WorkerPolicyTest : public QObject {
    Q_OBJECT

private slots:
    void warms_one_worker_and_then_the_rest() {
        Scene scene({.warm = 3, .budget_bytes = 10 * worker_bytes});
        QCOMPARE(scene.pass(0s), "start 1");
        QCOMPARE(scene.ready(1), "start 2, start 3");
        QCOMPARE(scene.ready(2), "");
        QCOMPARE(scene.ready(3), "");
        QCOMPARE(scene.pass(1h), "");
    }

    void a_guest_shares_the_slots_but_not_the_workers() {
        Scene scene = Scene::warmed(1);
        const Claim guest{.runs_at_once = 1, .is_guest = true};
        QCOMPARE(scene.arrive(1, ana, guest), "start 2 for a guest");
        QCOMPARE(scene.ready(2), "give 2 to 1");
        QCOMPARE(scene.arrive(2, ana, {.runs_at_once = 1}), "");
        QCOMPARE(scene.finish(2), "give 1 to 2, start 3");
        QCOMPARE(scene.finish(1), "");
        QCOMPARE(scene.arrive(3, ana, guest), "give 2 to 3");
        QCOMPARE(scene.finish(2), "");
        QCOMPARE(scene.arrive(4, ben, guest), "start 4 for a guest");
        scene.leave(4);
        scene.ready(4);
        QCOMPARE(scene.pass(5s), "kill 4");
    }

    void a_guests_worker_that_fails_costs_that_run_alone() {
        Scene scene = Scene::warmed(1);
        for (int run = 1; run <= 2; ++run) {
            scene.arrive(run, ana, {.is_guest = true});
            QCOMPARE(scene.lose(run + 1), "refuse " + QString::number(run) + ": no memory");
        }
        QVERIFY(!scene.problem());
        QCOMPARE(scene.arrive(3, ana), "give 1 to 3, start 4");
    }

    void delays_a_refill_while_a_warm_worker_is_left() {
        Scene scene = Scene::warmed(2);
        QCOMPARE(scene.arrive(1, ana), "give 2 to 1");
        QCOMPARE(scene.until_next_decision(), 300ms);
        QCOMPARE(scene.pass(299ms), "");
        QCOMPARE(scene.pass(1ms), "start 3");
    }

    void refills_at_once_when_none_is_left() {
        Scene scene = Scene::warmed(2);
        scene.arrive(1, ana);
        QCOMPARE(scene.arrive(2, ben), "give 1 to 2, start 3, start 4");
    }

    void serves_a_crowd_in_order_a_few_starts_at_a_time() {
        Scene scene = Scene::warmed(0);
        for (int run = 1; run <= 4; ++run) {
            QCOMPARE(scene.arrive(run, PersonId{run}), "start " + QString::number(run));
        }
        QCOMPARE(scene.arrive(5, ana), "");
        QCOMPARE(scene.arrive(6, ben), "");
        QCOMPARE(scene.leave(1), "");
        QCOMPARE(scene.ready(3), "give 3 to 2, start 5");
        QCOMPARE(scene.ready(1), "give 1 to 3");
    }

    void keeps_a_worker_for_its_person_alone() {
        Scene scene = Scene::warmed(0);
        scene.arrive(1, ana);
        scene.ready(1);
        QCOMPARE(scene.finish(1), "");
        QCOMPARE(scene.arrive(2, ben), "start 2");
        QCOMPARE(scene.arrive(3, ana), "give 1 to 3");
        // Saying that it is ready, again and again, does not make it fresh.
        QCOMPARE(scene.finish(1), "");
        QCOMPARE(scene.ready(1), "");
    }

    void prefers_the_kept_worker_to_a_fresh_one() {
        Scene scene = Scene::warmed(2);
        scene.arrive(1, ana);
        scene.finish(2);
        QCOMPARE(scene.arrive(2, ana), "give 2 to 2");
    }

    void waits_a_moment_for_a_worker_that_is_being_wiped() {
        Scene scene = Scene::warmed(3);
        scene.arrive(1, ana);
        scene.end_run(3);
        QCOMPARE(scene.arrive(2, ana), "");
        QCOMPARE(scene.arrive(3, ana), "give 2 to 3");
        QCOMPARE(scene.ready(3), "give 3 to 2");
    }

    void takes_a_fresh_worker_when_the_wipe_is_slow() {
        Scene scene = Scene::warmed(3);
        scene.arrive(1, ana);
        scene.end_run(3);
        scene.arrive(2, ana);
        QCOMPARE(scene.until_next_decision(), 10ms);
        QCOMPARE(scene.pass(10ms), "give 2 to 2");
    }

    void ends_a_kept_worker_in_time() {
        Scene scene = Scene::warmed(0, 20, 60s);
        scene.arrive(1, ana);
        scene.ready(1);
        scene.finish(1);
        QCOMPARE(scene.pass(59s), "");
        QCOMPARE(scene.pass(1s), "kill 1");
    }

    void can_keep_none() {
        Scene scene = Scene::warmed(2, 20, 0s);
        scene.arrive(1, ana);
        QCOMPARE(scene.finish(2), "kill 2");
    }

    void puts_the_oldest_kept_worker_out_of_a_full_budget() {
        Scene scene = Scene::warmed(1, 3);
        int worker = 0;
        for (const PersonId person : {ana, ben, cho}) {
            ++worker;
            scene.arrive(worker, person);
            scene.ready(worker + 1);
        }
        QCOMPARE(scene.finish(2), "");
        scene.pass(1s);
        QCOMPARE(scene.finish(1), "");
        scene.pass(1s);
        QCOMPARE(scene.finish(3), "kill 2");
    }

    void always_has_room_for_one() {
        Scene warm({.warm = 2, .budget_bytes = 0});
        QCOMPARE(warm.pass(0s), "start 1");
        QCOMPARE(warm.ready(1), "");
        QCOMPARE(warm.pass(1h), "");

        Scene kept = Scene::warmed(0, 0);
        kept.arrive(1, ana);
        kept.ready(1);
        QCOMPARE(kept.finish(1), "");
        QCOMPARE(kept.arrive(2, ana), "give 1 to 2");
    }

    void kills_a_worker_that_hangs_after_its_run() {
        Scene scene = Scene::warmed(0);
        scene.arrive(1, ana);
        scene.ready(1);
        QCOMPARE(scene.pass(1h), "");
        QCOMPARE(scene.end_run(1), "");
        QCOMPARE(scene.pass(4s), "");
        QCOMPARE(scene.pass(1s), "kill 1 with a complaint");
    }

    void gives_up_on_a_worker_that_hangs_at_its_start() {
        Scene scene = Scene::warmed(0);
        scene.arrive(1, ana);
        QCOMPARE(scene.until_next_decision(), 60s);
        QVERIFY(scene.pass(60s).startsWith("kill 1 with a complaint, refuse 1: "));
    }

    void backs_off_and_passes_on_the_reason() {
        Scene scene({.warm = 1, .budget_bytes = 10 * worker_bytes});
        QCOMPARE(scene.pass(0s), "start 1");
        QCOMPARE(scene.lose(1), "");
        QCOMPARE(scene.arrive(1, ana), "refuse 1: no memory");
        QVERIFY(!scene.problem());
        QCOMPARE(scene.pass(250ms), "start 2");
        QCOMPARE(scene.arrive(2, ana), "");
        QCOMPARE(scene.lose(2), "refuse 2: no memory");
        QCOMPARE(scene.problem(), "no memory");
        QCOMPARE(scene.until_next_decision(), 500ms);
        QCOMPARE(scene.pass(500ms), "start 3");
        QCOMPARE(scene.ready(3), "");
        QVERIFY(!scene.problem());
        QCOMPARE(scene.arrive(3, ana), "give 3 to 3, start 4");
    }

    void keeps_trying_although_it_wants_no_warm_worker() {
        Scene scene = Scene::warmed(0);
        scene.arrive(1, ana);
        scene.lose(1);
        QCOMPARE(scene.pass(250ms), "start 2");
    }

    void gives_a_slot_on_only_when_the_device_is_free() {
        const Claim one{.runs_at_once = 1};
        Scene scene = Scene::warmed(4);
        QCOMPARE(scene.arrive(1, ana, one), "give 4 to 1");
        QCOMPARE(scene.arrive(2, ben, one), "");
        QCOMPARE(scene.arrive(3, cho, one), "");
        QCOMPARE(scene.end_run(4), "");
        QCOMPARE(scene.ready(4), "give 3 to 2");
        QCOMPARE(scene.lose(3), "");
        QCOMPARE(scene.exit(3), "give 2 to 3");
    }

    void leaves_an_exclusive_run_alone() {
        Scene scene = Scene::warmed(4);
        scene.arrive(1, ana);
        QCOMPARE(scene.arrive(2, ben, {.exclusive = true}), "");
        QCOMPARE(scene.arrive(3, cho), "");
        QCOMPARE(scene.finish(4), "give 3 to 2");
        QCOMPARE(scene.pass(1min), "");
        QVERIFY(scene.finish(3).contains("give 2 to 3"));
    }

    void counts_a_job_and_its_worker_as_one_run() {
        Scene scene = Scene::warmed(4);
        QCOMPARE(scene.arrive(1, ana, {.exclusive = true, .need = Claim::Need::slot}), "job 1");
        QCOMPARE(scene.arrive(2, ben), "");
        QCOMPARE(scene.arrive(1, ana, {.exclusive = true, .need = Claim::Need::worker}), "give 4 to 1");
        QCOMPARE(scene.end_job(1), "");
        QVERIFY(scene.finish(4).contains("give 3 to 2"));
    }

    void gives_a_marked_program_a_worker_that_serves_nobody_else() {
        Scene scene = Scene::warmed(3);
        scene.arrive(1, ana);
        scene.finish(3);
        scene.arrive(2, ana, {.need = Claim::Need::slot});
        QCOMPARE(scene.arrive(2, ana, {.need = Claim::Need::fresh_worker}), "give 2 to 2");
        QCOMPARE(scene.finish(2), "kill 2");
    }

    void fills_the_budget_with_spare_workers_while_the_device_is_quiet() {
        Scene scene({.warm = 1, .most_spare = 100, .budget_bytes = 4 * worker_bytes});
        scene.pass(0s);
        QCOMPARE(scene.ready(1), "");
        QCOMPARE(scene.pass(1s), "start 2");
        QCOMPARE(scene.arrive(1, ana), "give 1 to 1");
        QCOMPARE(scene.ready(2), "");
        QCOMPARE(scene.pass(1min), "");
        QCOMPARE(scene.finish(1), "");
        QCOMPARE(scene.pass(1s), "start 3");
        QCOMPARE(scene.ready(3), "start 4");
        QCOMPARE(scene.ready(4), "");
        QCOMPARE(scene.pass(1min), "");
        QCOMPARE(scene.pass(1min), "kill 1, start 5");
        QCOMPARE(scene.ready(5), "");
        QCOMPARE(scene.pass(1h), "");
    }

    void replaces_a_fresh_worker_that_died_without_refusing_anyone() {
        Scene scene = Scene::warmed(1);
        QCOMPARE(scene.lose(1), "");
        QCOMPARE(scene.arrive(1, ana), "start 2");
        QCOMPARE(scene.pass(250ms), "start 3");
    }
};

QTEST_APPLESS_MAIN(WorkerPolicyTest)
#include "worker_policy_test.moc"
