#include "app/desktop/source/code_view.hpp"
#include "app/desktop/source/own_tools.hpp"
#include "app/desktop/source/source_pane.hpp"
#include "app/desktop/study/brief_view.hpp"
#include "app/desktop/study/coursework_wording.hpp"
#include "app/desktop/teaching/grid_card.hpp"
#include "app/desktop/teaching/terms_form.hpp"
#include "app/desktop/timeline/timeline_view.hpp"
#include "app/desktop/widgets/record_table.hpp"

#include <QDateTimeEdit>
#include <QSignalSpy>
#include <QTest>

using namespace warproom;
using namespace warproom::desktop;

namespace {

constexpr const char* two_streams = R"({"otherData": {"program": "a.cu", "left_out": 3}, "traceEvents": [
{"ph": "M", "name": "thread_name", "tid": 2, "args": {"name": "Stream 1"}},
{"ph": "M", "name": "thread_name", "tid": 1, "args": {"name": "Default stream"}},
{"ph": "M", "name": "thread_name", "tid": 9, "args": {"name": "Unused"}},
{"ph": "X", "tid": 1, "cat": "kernel", "name": "add", "ts": 5000, "dur": 20, "args": {"time": "estimated"}},
{"ph": "X", "tid": 1, "cat": "copy", "name": "Copy", "ts": 4000, "dur": 900, "args": {"bytes": 2048}},
{"ph": "X", "tid": 2, "cat": "kernel", "name": "scale", "ts": 5000, "dur": 3000, "args": {}}]})";

api::Grid grid_of(int students, int tests) {
    api::Grid grid;
    grid.release.tests.resize(tests, {"test"});
    for (int student = 1; student <= students; ++student) {
        grid.rows.push_back({.person = {PersonId{student}, "student" + std::to_string(student)},
                             .verdicts = std::vector<std::optional<Verdict>>(tests, Verdict::wrong_output),
                             .checked = 0});
    }
    return grid;
}

} // namespace

class CourseworkViewsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        QLocale::setDefault(QLocale::c());
        apply_theme(ThemeChoice::light);
    }

    void findings_are_read_from_each_tool() {
        const std::vector<Finding> findings = read_findings(
            "In file included from main.cu:3:\n./my add.cu:5:12: error: expected ';'\n    5 | int a\n"
            "add.cu(7): warning #177-D: unused\n      int b;\n"
            "add.cu:9: error: out of bounds (2 times)\n    | c[i] = 1;\n    Thread 8 wrote\n    4 bytes.\n"
            "add.cu:9: error: out of bounds (2 times)\n    Said again.\n"
            "========= Invalid __global__ read of size 4 bytes\n=========     at add(int *)+0x70 in "
            "/w/add.cu:11\n"
            "sum: error: none\n");
        QCOMPARE(findings.size(), 4);
        QCOMPARE(findings[0].file, "./my add.cu");
        QCOMPARE(findings[0].line, 5);
        QVERIFY(findings[0].explanation.isEmpty());
        QVERIFY(findings[1].kind == Finding::Kind::warning && findings[1].line == 7);
        QCOMPARE(findings[2].explanation, "Thread 8 wrote 4 bytes.");
        QVERIFY(findings[3].title.startsWith("Invalid") && findings[3].line == 11);
    }

    void a_java_exception_leads_to_the_programs_own_frame() {
        const std::vector<Finding> findings =
            read_findings("Own.java:4: error: ';' expected\n    int a\n         ^\n"
                          "Exception in thread \"main\" java.lang.IllegalArgumentException: 3.5 is too few\n"
                          "\tat java.base/java.util.Objects.check(Objects.java:9)\n"
                          "\tat warproom.Operation.run(Operation.java:50)\n"
                          "\tat course.Own.find(Own.java:17)\n\tat Main.main(Main.java:30)\n");
        QCOMPARE(findings.size(), 2);
        QVERIFY(findings[0].line == 4 && findings[0].explanation.isEmpty());
        QVERIFY(findings[1].file == "Own.java" && findings[1].line == 17);
        QCOMPARE(findings[1].title, "IllegalArgumentException: 3.5 is too few");
    }

    void an_edit_changes_only_what_was_typed() {
        const TemporaryFolder folder;
        write_file(folder.path() / "a.cu", "int a;\r\nint\xC2\xA0;\r\n");
        write_file(folder.path() / "latin.cu", "// caf\xE9\n");
        SourcePane pane;
        pane.show();
        const auto show = [&] { pane.show_folder(text(folder.path()), {"a.cu", "latin.cu"}); };
        show();
        auto& code = *pane.findChild<QPlainTextEdit*>();
        pane.go_to({.file = "/elsewhere/a.cu", .line = 2});
        QTest::keyClicks(&code, "x");
        show(); // as when another file changes, before this one is saved
        QVERIFY(pane.save());
        QCOMPARE(read_file(folder.path() / "a.cu").value(), "int a;\r\nxint\xC2\xA0;\r\n");

        write_file(folder.path() / "a.cu", "from another editor\n");
        show();
        QCOMPARE(code.toPlainText(), "from another editor\n");
        pane.choose("latin.cu");
        QVERIFY(code.isReadOnly());
    }

    void an_editor_gets_names_as_they_are() {
        const OwnTools::Place place{"/my work", "/my work/%l.cu", 7};
        QCOMPARE(OwnTools::editor_words("code %d --goto %f:%l", place),
                 (QStringList{"code", "/my work", "--goto", "/my work/%l.cu:7"}));
        QCOMPARE(OwnTools::editor_words("ed", place), (QStringList{"ed", place.file}));
    }

    void a_brief_loses_no_words_and_shows_no_html() {
        BriefView brief;
        brief.show_brief(
            "```\nfirst\n\nsecond\n```\n# Title\n\nUse `a<b>` and <b>x</b>.\n\n- item\n\n  ```\n  third\n"
            "  ```\n\n| k |\n| --- |\n| cell |\n\n```sh\nlast\n```\n",
            {});
        QCOMPARE(brief.toPlainText().simplified(),
                 "first second Title Use a<b> and <b>x</b>. item third k cell last");
    }

    void times_are_the_labs_whatever_this_machines_zone() {
        const Timestamp noon = 1'814'443'230; // 1 July 2027, 12:00:30 UTC
        const api::Lab lab{.now = noon, .time_zone = "Europe/Madrid"};
        QCOMPARE(CourseworkWording::time(lab, noon), "Thu 1 Jul 14:00 CEST");
        TimeField field("Due", "due", lab, noon);
        QVERIFY(!field.time());
        field.set_time(noon);
        QCOMPARE(field.time().value(), noon);
        field.findChild<QDateTimeEdit*>()->setDate({2027, 12, 1});
        QCOMPARE(CourseworkWording::time(lab, field.time().value()), "Wed 1 Dec 14:00 CET");
    }

    void a_timeline_is_read_by_keyboard() {
        QVERIFY(read_trace("{\"traceEvents\": [{").lanes.empty());
        const Trace trace = read_trace(two_streams);
        QCOMPARE(trace.lanes.size(), 2);
        QCOMPARE(trace.left_out, 3);
        TimelineView view(trace);
        view.resize(900, 200);
        QVERIFY(view.seconds_in_view() < 0.005);
        const auto after = [&view](Qt::Key key) {
            QTest::keyClick(&view, key);
            view.grab();
            return view.accessibleDescription();
        };
        QVERIFY(after(Qt::Key_Right).contains("took 900 µs  ·  began at 4.000 ms  ·  2.0 KiB"));
        QVERIFY(after(Qt::Key_Right).contains("time estimated"));
        after(Qt::Key_Return);
        QCOMPARE(view.seconds_in_view(), 60e-6);
        QVERIFY(after(Qt::Key_Down).startsWith("Kernel scale\nStream 1"));
        after(Qt::Key_0);
        QCOMPARE(view.seconds_in_view(), 0.008);
    }

    void a_big_grid_changes_only_the_rows_that_changed() {
        api::Grid grid = grid_of(300, 10);
        GridCard card(10);
        card.resize(820, 660);
        card.show();
        card.show_grid(grid, {});
        card.select({200});
        const QAbstractItemModel& model = *card.table().model();
        const QSignalSpy changes(&model, &QAbstractItemModel::dataChanged);
        grid.rows[4].verdicts[1] = Verdict::passed;
        card.show_grid(grid, {});
        QCOMPARE(changes.size(), 1);
        QCOMPARE(model.index(4, GridCard::first_test + 1).data(), "Passed");
        QCOMPARE(card.selected(), TableCard::Ids{200});
    }

    /// A measurement: docs/desktop.md has its figure.
    void every_row_of_a_big_grid_changes() {
        api::Grid grid = grid_of(300, 10);
        GridCard card(10);
        card.resize(820, 660);
        card.show();
        card.show_grid(grid, {});
        QBENCHMARK {
            for (MarkRow& row : grid.rows) {
                ++row.mark.attempts;
            }
            card.show_grid(grid, {});
            card.grab();
        }
        QCOMPARE(card.table().model()->rowCount(), 300);
    }
};

QTEST_MAIN(CourseworkViewsTest)
#include "coursework_views_test.moc"
