#include "core/lab/hardware.hpp"
#include "core/lab/naming.hpp"
#include "core/lab/roster_match.hpp"
#include "core/lab/run_ending.hpp"
#include "core/lab/throttle.hpp"
#include "tests/support/refusal/refusal.hpp"

#include <QTest>

using namespace warproom;

namespace {

Outcome merged(Outcome launcher, Outcome node) {
    return merge_reports({RunReport{launcher}, RunReport{node}})->outcome;
}

} // namespace

class LabTest : public QObject {
    Q_OBJECT

private slots:
    void believes_the_witness_who_saw_the_cause() {
        using enum Outcome;
        for (const Outcome plain : {ok, failed, crashed}) {
            for (const Outcome cause : {gpu_fault, lab_failure}) {
                QCOMPARE(merged(plain, cause), cause);
                QCOMPARE(merged(cause, plain), cause);
            }
            QCOMPARE(merged(plain, crashed), plain);
        }
        for (const Outcome plain : {ok, failed, crashed}) {
            for (const Outcome order : {time_limit, memory_limit, cancelled}) {
                const auto both =
                    merge_reports({RunReport{plain, 0, "Effect."}, RunReport{order, {}, "Cause."}});
                QCOMPARE(both->outcome, order);
                QCOMPARE(both->detail, "Cause.");
            }
        }
        QCOMPARE(merged(time_limit, cancelled), time_limit);
        QCOMPARE(merged(cancelled, crashed), cancelled);
        QCOMPARE(merged(time_limit, crashed), time_limit);
        QCOMPARE(merged(time_limit, lab_failure), lab_failure);
        QCOMPARE(merged(lab_failure, gpu_fault), gpu_fault);
        QCOMPARE(merged(gpu_fault, lab_failure), gpu_fault);
        QCOMPARE(merged(lab_failure, memory_limit), memory_limit);
    }

    void takes_each_figure_from_whoever_knows_it() {
        const RunReport launcher{.outcome = Outcome::failed, .exit_code = 3, .wall_s = 2, .gpu_s = 9};
        const RunReport node{
            .outcome = Outcome::gpu_fault, .detail = "Bad address.", .wall_s = 1, .gpu_s = 0.5};
        const RunReport both = *merge_reports({launcher, node});
        QCOMPARE(both.exit_code, 3);
        QCOMPARE(both.detail, "Bad address.");
        QCOMPARE(both.wall_s, 2.0);
        QCOMPARE(both.gpu_s, 0.5);
        QVERIFY(!both.calls);
    }

    void the_queues_time_counts_once() {
        const RunReport launcher{.queue_s = 5.25};
        const RunReport node{.queue_s = 0.25};
        QCOMPARE(merge_reports({.launcher = launcher, .node = node, .queue_s = 5})->queue_s, 5.25);
        QCOMPARE(merge_reports({.launcher = launcher, .queue_s = 5})->queue_s, 5.25);
        QCOMPARE(merge_reports({.node = node, .queue_s = 5})->queue_s, 5.25);
        QCOMPARE(merge_reports({.launcher = RunReport{}, .queue_s = 5})->queue_s, 5.0);
    }

    void an_order_to_end_explains_a_crash_but_not_a_finish() {
        const auto lost = merge_reports({.hub = RunReport{Outcome::lab_failure}, .end_reason = "Ended."});
        QCOMPARE(lost->outcome, Outcome::cancelled);
        QCOMPARE(lost->detail, "Ended.");
        QCOMPARE(merge_reports({.node = RunReport{}, .end_reason = "Ended."})->outcome, Outcome::ok);
        QVERIFY(!merge_reports({.end_reason = "Ended."}));
    }

    void a_killed_program_has_no_exit_code() {
        QVERIFY(!merge_reports({RunReport{Outcome::crashed}, RunReport{Outcome::ok, 0}})->exit_code);
    }

    void any_true_report_replaces_the_hubs_guess() {
        const RunReport guess{Outcome::lab_failure};
        QVERIFY(!merge_reports({}));
        QCOMPARE(merge_reports({.hub = guess})->outcome, Outcome::lab_failure);
        QCOMPARE(merge_reports({.launcher = RunReport{}, .hub = guess})->outcome, Outcome::ok);
        QCOMPARE(merge_reports({.node = RunReport{}, .hub = guess})->outcome, Outcome::ok);
    }

    void an_impossible_figure_becomes_unknown() {
        const RunReport tidy = tidy_report({.detail = "a\nb", .wall_s = 0, .forwarding_s = -1});
        QCOMPARE(tidy.detail, "a b");
        QCOMPARE(tidy.wall_s, 0.0);
        QVERIFY(!tidy.forwarding_s);
    }

    void gives_up_only_when_no_report_can_come() {
        const auto reason = [](const RunWatch& watch, bool online, double now) {
            return QString::fromStdString(give_up(watch, "north", online, now).value_or(RunReport{}).detail);
        };
        const double late = silence_seconds + 1;
        QVERIFY(reason({60}, true, 61).isEmpty());
        QVERIFY(reason({60}, true, 60 + late).contains("expired unused"));
        QVERIFY(reason({60}, false, 1).contains("'north' went offline"));
        QVERIFY(reason({60, 5000}, true, 5002).isEmpty());
        QVERIFY(reason({60, 5}, true, 5 + late).contains("no longer knows"));
        QVERIFY(reason({60, 5, 1000}, false, 999).isEmpty());
    }

    void checks_names() {
        check_login("ana.ruiz@campus");
        check_machine_name("lab-3.pc_07");
        check_pool_name("Aula 3 · mañana");
        for (const char* host : {"gpu1.example", "10.0.0.7", "fd00::7", "::1"}) {
            check_host(host);
        }
        for (const char* word : {"", "a b", "-x", "a/b", "a\n", "añ"}) {
            VERIFY_REFUSED(bad_input, "cannot be a login", check_login(word));
            VERIFY_REFUSED(bad_input, "cannot be a machine's name", check_machine_name(word));
        }
        for (const char* host : {"", "gpu1:7420", "https://gpu1", "0.0.0.0", "a b"}) {
            VERIFY_REFUSED(bad_input, "without a port", check_host(host));
        }
        VERIFY_REFUSED(bad_input, "pool's name", check_pool_name("north/gpu0"));
        VERIFY_REFUSED(bad_input, "1 to 64", check_login(std::string(65, 'a')));
        QCOMPARE(login_from("CAMPUS\\ana"), "CAMPUS_ana");
        QCOMPARE(plain_text("a\033ñb", 3), "a ");
    }

    void a_password_is_long_enough_and_not_the_login() {
        check_password("ñandú ñu", "ana");
        for (const std::string& weak : {std::string("ñandúes"), std::string("Ana.Ruiz"),
                                        std::string("two\nlines here"), std::string(257, 'a')}) {
            VERIFY_REFUSED(bad_input, "at least 8 characters", check_password(weak, "ana.ruiz"));
        }
    }

    void wrong_guesses_slow_down_one_login_at_one_source() {
        Throttle throttle;
        for (int attempt = 0; attempt < 5; ++attempt) {
            throttle.admit("ana", "pc-1", 0);
        }
        VERIFY_REFUSED(forbidden, "in 14 s", throttle.admit("ANA", "pc-1", 1));
        throttle.admit("ana", "pc-2", 1);
        throttle.admit("ben", "pc-1", 1);
        throttle.admit("ana", "pc-1", 15);
        VERIFY_REFUSED(forbidden, "in 30 s", throttle.admit("ana", "pc-1", 15));
        for (int attempt = 1; attempt <= 2000; ++attempt) {
            throttle.admit("ana", "pc-1", 1000.0 * attempt);
        }
        throttle.forgive("ana", "pc-2");
        VERIFY_REFUSED(forbidden, "in 900 s", throttle.admit("ana", "pc-1", 2e6));
        throttle.forgive("Ana");
        throttle.admit("ana", "pc-1", 2e6);
    }

    void a_roster_finds_people_and_makes_free_logins() {
        const std::vector<KnownPerson> people{{{PersonId{1}, "ana"}, "ana@x.edu", "S1"}};
        for (const RosterEntry& entry :
             {RosterEntry{.login = "ANA"}, RosterEntry{.login = "other", .student_id = "s1"},
              RosterEntry{.login = "", .email = "Ana@X.edu"},
              RosterEntry{.login = "ana", .email = "ana@x.edu", .student_id = "S9"}}) {
            QCOMPARE(match_roster({entry}, people).at(0).known.value().login, "ana");
        }
        std::string logins;
        for (const RosterMatch& match : match_roster({{.email = "Ana@y.edu"},
                                                      {.email = "ben@x.edu"},
                                                      {.login = "ben"},
                                                      {.student_id = "00 7"},
                                                      {.email = "@x.edu"}},
                                                     people)) {
            QVERIFY(!match.known);
            logins += *match.entry.login + " ";
        }
        QCOMPARE(logins, "ana-2 ben-2 ben 00_7 student ");
    }

    void text_loses_what_a_terminal_would_obey() {
        QCOMPARE(plain_text("a\x1b[1m\xc2\x9b"
                            "b\xe2\x80\xa8"
                            "c",
                            99),
                 "a [1m b c");
        QCOMPARE(plain_text(std::string("\xe2\x80") + "\xae"
                                                      "txt",
                            99),
                 " txt");
        QCOMPARE(plain_text("Ñandú – “ü” ‰ 学", 99), "Ñandú – “ü” ‰ 学");
    }

    void hardware_is_known_by_its_cards_and_perhaps_by_its_board() {
        const Hardware pc{"pc", "board-1", {"cable-1", "radio-1"}};
        QCOMPARE(compare(pc, {"renamed", "board-1", {"radio-1"}}), Likeness::same);
        QCOMPARE(compare(pc, {"pc", {}, {"cable-1"}}), Likeness::same);
        QCOMPARE(compare(pc, {"pc", "board-2", {"cable-2"}}), Likeness::different);
        QCOMPARE(compare(pc, {"pc", {}, {"cable-2"}}), Likeness::different);
        QCOMPARE(compare(pc, {"pc", "board-1", {"cable-2"}}), Likeness::perhaps);
        QCOMPARE(compare(pc, {"pc", "board-2", {"cable-1"}}), Likeness::perhaps);
        QCOMPARE(compare(pc, {"pc", "board-1", pc.cards, false, "/elsewhere"}), Likeness::perhaps);
        const Hardware container{"pc", {}, {"random-1"}, true};
        QCOMPARE(compare(container, {"pc", {}, {"random-2"}, true}), Likeness::perhaps);
        QCOMPARE(compare(container, {"other", {}, {"random-2"}, true}), Likeness::different);
        QCOMPARE(compare(Hardware{"bare"}, Hardware{"bare"}), Likeness::same);
    }

    void a_clone_is_told_from_a_restart_and_from_a_new_card() {
        using Use = Relative::Use;
        const Hardware first{"pc", "board-1", {"card-1"}};
        const Hardware second{"pc", "board-2", {"card-2"}};
        const Hardware new_card{"pc", "board-1", {"card-3"}};
        std::vector<Relative> family{{MachineId{1}, first}};
        const auto verdict = [&](const Hardware& newcomer) {
            const auto [found, machine] = recognise(newcomer, family);
            constexpr std::array words{"same ", "borrows ", "wait ", "clone "};
            return words.at(static_cast<std::size_t>(found)) + std::to_string(number(machine));
        };
        QCOMPARE(verdict(first) + verdict(second) + verdict(new_card), "same 1clone 0borrows 1");
        family[0].use = Use::unsure;
        QCOMPARE(verdict(first) + verdict(second) + verdict(new_card), "wait 1clone 0wait 1");
        family[0].use = Use::taken;
        QCOMPARE(verdict(first) + verdict(new_card), "clone 0clone 0");
        family[0].borrower = new_card;
        QCOMPARE(verdict(first), "same 1");

        family = {{MachineId{1}, first}, {MachineId{2}, second}};
        QCOMPARE(verdict(second), "same 2");
        QCOMPARE(verdict({"pc", "board-2", {"card-4"}}), "borrows 2");
        family[1].hardware = new_card; // so its maker gave a whole batch one board
        QCOMPARE(verdict({"pc", "board-1", {"card-4"}}), "clone 0");
        family[0].hardware.reset(); // it enrolled before hardware was recorded
        QCOMPARE(verdict(second), "same 1");
    }

    void a_doubtful_roster_names_the_entry_and_the_cause() {
        const std::vector<KnownPerson> people{{{PersonId{1}, "ana"}, "ana@x.edu", "S1"},
                                              {{PersonId{2}, "ben"}}};
        VERIFY_REFUSED(conflict, "Entry 1 (Ben): It fits two people",
                       match_roster({{.name = "Ben", .login = "ben", .student_id = "S1"}}, people));
        VERIFY_REFUSED(conflict, "another student id",
                       match_roster({{.login = "ana", .student_id = "S2"}}, people));
        VERIFY_REFUSED(bad_input, "Entry 2 (S1): Entry 1 also is 'ana'",
                       match_roster({{.login = "ana"}, {.student_id = "S1"}}, people));
        VERIFY_REFUSED(
            bad_input, "Entry 1 also has the email 'c@x'",
            match_roster({{.login = "c", .email = "c@x"}, {.login = "d", .email = "C@x"}}, people));
        VERIFY_REFUSED(bad_input, "no login, student id or email", match_roster({{.name = "Cy"}}, people));
        VERIFY_REFUSED(bad_input, "Entry 1 (c d): 'c d' cannot be a login",
                       match_roster({{.login = "c d"}}, people));
        VERIFY_REFUSED(bad_input, "names nobody", match_roster({}, people));
    }
};

QTEST_APPLESS_MAIN(LabTest)
#include "lab_test.moc"
