#include "app/desktop/charts/graph_view.hpp"
#include "app/desktop/models/pc_model.hpp"
#include "app/desktop/models/run_model.hpp"
#include "app/desktop/program_runner.hpp"
#include "app/desktop/statistics/runs_view.hpp"
#include "app/desktop/widgets/output_view.hpp"
#include "app/desktop/widgets/record_table.hpp"

#include <QAbstractItemModelTester>
#include <QMimeData>
#include <QScrollBar>
#include <QSignalSpy>
#include <QTest>
#include <QTextDocumentFragment>

using namespace warproom;
using namespace warproom::desktop;

namespace {

api::Lab small_lab() {
    api::Lab lab;
    lab.machines = {{.id = MachineId{1}, .name = "gpu1", .kind = MachineKind::server, .online = true},
                    {.id = MachineId{2}, .name = "pc-10", .online = true, .seated = "student1"},
                    {.id = MachineId{3}, .name = "pc-2"}};
    lab.devices = {{.id = DeviceId{7}, .machine = MachineId{1}, .label = "gpu1/gpu0"}};
    lab.pools = {{PoolId{4}, "lab-a", {DeviceId{7}}}};
    lab.assignments = {{.id = AssignmentId{1}, .machine = MachineId{2}, .pool = PoolId{4}}};
    return lab;
}

Run timed_run(int id, double wall_s) {
    return {.id = RunId{id},
            .person = "student1",
            .program = "add.cu",
            .report = RunReport{.wall_s = wall_s, .queue_s = 0.01, .forwarding_s = 0.02, .gpu_s = 0.03}};
}

QStringList row_of(const QAbstractItemModel& model, int row, int first_column = 0) {
    QStringList cells;
    for (int column = first_column; column < model.columnCount(); ++column) {
        cells << model.index(row, column).data().toString();
    }
    return cells;
}

double contrast(const QColor& one, const QColor& other) {
    const auto luminance = [](const QColor& colour) {
        const auto linear = [](double part) {
            return part <= 0.04045 ? part / 12.92 : std::pow((part + 0.055) / 1.055, 2.4);
        };
        return 0.2126 * linear(colour.redF()) + 0.7152 * linear(colour.greenF()) +
               0.0722 * linear(colour.blueF()) + 0.05;
    };
    return std::max(luminance(one), luminance(other)) / std::min(luminance(one), luminance(other));
}

} // namespace

class DesktopViewsTest : public QObject {
    Q_OBJECT

private slots:
    void pcs_follow_the_lab_and_keep_their_selection() {
        PcModel model;
        RecordTable table(model, "pcs", {});
        const QAbstractItemModelTester tester(&model);
        const QAbstractItemModelTester sorted_tester(table.model());
        table.sortByColumn(PcModel::name, Qt::AscendingOrder);
        api::Lab lab = small_lab();
        model.set_desks(make_desks(lab));
        QCOMPARE(model.rowCount(), 2);
        QCOMPARE(row_of(*table.model(), 0), QStringList({"pc-2", "Offline", "Nobody", "", "Not assigned"}));
        QCOMPARE(row_of(*table.model(), 1), QStringList({"pc-10", "Online", "student1", "", "Pool lab-a"}));

        table.selectRow(1);
        lab.machines.back() = {.id = MachineId{9}, .name = "pc-11"};
        lab.assignments = {{.id = AssignmentId{2}, .machine = MachineId{2}, .device = DeviceId{7}}};
        lab.running = {
            {.person = "student1", .machine = "pc-10", .device = "gpu1/gpu0", .program = "add.cu"}};
        model.set_desks(make_desks(lab));
        QCOMPARE(row_of(*table.model(), 0),
                 QStringList({"pc-10", "Running", "student1", "add.cu on gpu1/gpu0", "gpu1/gpu0"}));
        QCOMPARE(table.selected_ids(), std::vector<qlonglong>{2});

        model.set_desks({});
        QCOMPARE(model.rowCount(), 0);
    }

    void only_a_grant_can_be_dropped_and_only_on_a_pc() {
        PcModel model;
        model.set_desks(make_desks(small_lab()));
        std::vector<std::pair<qlonglong, Grant>> drops;
        connect(&model, &PcModel::dropped,
                [&](qlonglong pc, const Grant& grant) { drops.emplace_back(pc, grant); });
        const Grant pool{.pool = PoolId{4}};
        QMimeData words;
        words.setText("4");

        QVERIFY(!model.dropMimeData(&words, Qt::CopyAction, -1, -1, model.index(0, 0)));
        QVERIFY(!model.dropMimeData(to_mime_data(pool).get(), Qt::CopyAction, -1, -1, {}));
        QVERIFY(model.dropMimeData(to_mime_data(pool).get(), Qt::CopyAction, -1, -1, model.index(1, 2)));
        QVERIFY(drops == (std::vector{std::pair{3LL, pool}}));
    }

    void runs_show_their_split_and_sort_by_value() {
        RunModel model;
        RecordTable table(model, "runs", {});
        const QAbstractItemModelTester tester(&model);
        const Run uncompiled{.id = RunId{3}, .report = RunReport{.outcome = Outcome::compile_error}};
        model.set_runs({timed_run(1, 2.0), timed_run(2, 0.5), uncompiled});
        table.sortByColumn(RunModel::total, Qt::DescendingOrder);

        const QAbstractItemModel& sorted = *table.model();
        QCOMPARE(row_of(sorted, 0, RunModel::outcome),
                 QStringList({"Succeeded", "2.00 s", "10 ms", "20 ms", "30 ms", "1.94 s"}));
        QCOMPARE(sorted.index(1, RunModel::total).data().toString(), "500 ms");
        QCOMPARE(row_of(sorted, 2, RunModel::outcome),
                 QStringList({"Compile error", "–", "–", "–", "–", "–"}));
    }

    void a_name_is_never_taken_for_html() {
        const QString name = "<b>bold</b> & <img src=x>.cu";
        Run run = timed_run(1, 1);
        run.program = name.toStdString();
        RunModel model;
        model.set_runs({run});
        const QString tooltip = model.index(0, RunModel::program).data(Qt::ToolTipRole).toString();
        QCOMPARE(QTextDocumentFragment::fromHtml(tooltip).toPlainText(), name);
    }

    void the_newest_timed_runs_get_bars_that_the_keyboard_reads() {
        std::vector<Run> runs;
        for (int id = 1; id <= 30; ++id) {
            runs.push_back(timed_run(id, 0.1));
        }
        runs.back().report = RunReport{.outcome = Outcome::compile_error};
        GraphView chart("run_times");
        chart.set_graph(RunsView::run_times(runs, false));
        QCOMPARE(chart.graph().places.size(), 20U);
        QCOMPARE(chart.graph().places.back(), "29");
        QCOMPARE(RunsView::run_times(runs, true).series.at(1).values.at(0).value(), 0.2);

        QTest::keyClick(&chart, Qt::Key_Left);
        QCOMPARE(chart.accessibleDescription(),
                 "Run 10: add.cu, by student1\nSucceeded after 100 ms\nQueue: 10 ms\n"
                 "Forwarding: 20 ms\nDevice: 30 ms\nHost: 40 ms");
    }

    void output_is_plain_text_however_it_is_cut() {
        OutputView view;
        for (const char byte : QByteArray("<b>é</b>\r\n\x1b[1;31mred\x1b[0m\a\tend")) {
            view.add(QByteArray(1, byte));
        }
        QTRY_COMPARE(view.toPlainText(), "<b>é</b>\nred\tend");
    }

    void a_flood_keeps_only_its_end_data() {
        QTest::addColumn<QByteArray>("piece");
        QTest::newRow("short lines") << QByteArray("y\n").repeated(2000);
        QTest::newRow("one endless line") << QByteArray(4000, 'x');
    }
    void a_flood_keeps_only_its_end() {
        QFETCH(const QByteArray, piece);
        OutputView view;
        const QSignalSpy overflows(&view, &OutputView::overflowed);
        for (int count = 1; count <= 500; ++count) {
            view.add(piece);
            if (count % 250 < 3) {
                view.flush();
            }
        }
        view.add("\nthe end");
        view.flush();
        QVERIFY(!overflows.isEmpty());
        QVERIFY(view.toPlainText().endsWith("\nthe end"));
        QVERIFY(view.blockCount() > 100 && view.blockCount() <= OutputView::kept_lines);
        QVERIFY(view.toPlainText().size() <= OutputView::kept_characters + OutputView::longest_line);
    }

    void output_follows_its_end_until_the_reader_scrolls_away() {
        OutputView view;
        view.resize(400, 400);
        view.show();
        QScrollBar& bar = *view.verticalScrollBar();
        const auto print = [&] {
            view.add(QByteArray("line\n").repeated(200));
            view.flush();
        };
        print();
        view.resize(400, 200);
        print();
        QVERIFY(bar.maximum() > 300);
        QCOMPARE(bar.value(), bar.maximum());

        bar.setValue(10);
        print();
        QCOMPARE(bar.value(), 10);
    }

    void every_example_has_a_title_and_a_description() {
        const std::vector<Example> examples = bundled_examples();
        QVERIFY(examples.size() >= 4);
        QCOMPARE(examples.front().title, "Vector addition");
        for (const Example& example : examples) {
            QVERIFY2(!example.title.endsWith(".cu") && example.description.endsWith('.'),
                     qPrintable(example.file));
        }
    }

    void text_stands_out_in_both_themes() {
        constexpr double wcag_least = 4.5;
        for (const ThemeChoice theme : {ThemeChoice::light, ThemeChoice::dark}) {
            apply_theme(theme);
            const Colours& all = colours();
            for (const QColor& ink : {all.text, all.muted, all.accent, all.good, all.warning, all.bad}) {
                for (const QColor& ground : {all.window, all.surface, all.sunken, all.accent_soft}) {
                    QVERIFY2(contrast(ink, ground) >= wcag_least,
                             qPrintable(ink.name() + " on " + ground.name()));
                }
            }
            QVERIFY(contrast(colour(Tone::on_fill), all.accent_fill) >= wcag_least);
        }
    }
};

QTEST_MAIN(DesktopViewsTest)
#include "desktop_views_test.moc"
