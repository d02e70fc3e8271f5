#include "../../../server/hub/played_machines.hpp"
#include "app/desktop/charts/graph_card.hpp"
#include "app/desktop/charts/graph_files.hpp"
#include "core/protocol/statistics/routes.hpp"
#include "tests/app/desktop/window_driver.hpp"

#include <QMenu>
#include <QSignalSpy>
#include <QTest>
#include <QXmlStreamReader>

using namespace warproom;
using namespace warproom::desktop;

namespace {

Graph load_with_a_gap() {
    Graph graph{.name = "load", .title = "<b>Load</b> & more", .unit = GraphUnit::share};
    graph.series = {{"gpu1/gpu0", {0.5, 0.5, std::nullopt, 0.5, 0.5}}};
    for (int minute = 0; minute < 5; ++minute) {
        graph.places.push_back("2026-10-25T02:0" + std::to_string(minute) + ":00+02:00");
    }
    graph.edges = {0, 60, 120, 180, 240, 300};
    return graph;
}

QPoint centre_of(const GraphView& view, int place) {
    return view.picture().area_of({place}).center().toPoint();
}

void drag(GraphView& view, int from_place, int to_place) {
    QTest::mousePress(&view, Qt::LeftButton, {}, centre_of(view, from_place));
    QTest::mouseMove(&view, centre_of(view, to_place));
    QTest::mouseRelease(&view, Qt::LeftButton, {}, centre_of(view, to_place));
}

} // namespace

class DesktopStatisticsTest : public QObject {
    Q_OBJECT

    void run(const std::string& login, const std::string& exercise, double age_s) {
        north_->beat();
        HubClient person = TestLab::client(lab_->home(login));
        const api::QueueRun request{
            .key = exercise, .program = exercise + ".cu", .age_s = age_s, .exercise = exercise};
        const RunId id = person.call(request).run;
        person.call(
            api::ReportRun{id, {.wall_s = 10, .queue_s = 1, .forwarding_s = 2, .gpu_s = age_s / 1000}});
    }

    /// Answers the dialog that asks where, and gives what was saved.
    std::string saved(WindowDriver& driver, const char* name) {
        const Path file = lab_->folder() / name;
        driver.choose_file(file.c_str());
        WindowDriver::eventually([&] { return exists(file); });
        return read_file(file).value_or("");
    }

    std::optional<TestLab> lab_;
    std::optional<PlayedMachine> north_;

private slots:
    void initTestCase() {
        QLocale::setDefault(QLocale::c());
        QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        apply_theme(ThemeChoice::light);
        north_.emplace(lab_.emplace(), MachineKind::server, "north");
        for (const char* login : {"student1", "student2"}) {
            lab_->assign(lab_->add_person(login, lab_->home(login)), "north/gpu0");
        }
        run("student1", "scan", 7000);
        run("student1", "matmul", 2000);
        run("student2", "scan", 1000);
    }

    void a_gap_is_not_drawn_and_the_keyboard_reads_it() {
        GraphView view("load");
        view.resize(500, 200);
        view.set_graph(load_with_a_gap());
        const QImage image = view.grab().toImage();
        const auto has_line = [&](int place) {
            for (int y = 0; y < view.picture().plot().bottom() + 2; ++y) {
                if (const QColor pixel = image.pixelColor(centre_of(view, place).x() + 5, y);
                    pixel.blue() > pixel.red() + 60) {
                    return true;
                }
            }
            return false;
        };
        QVERIFY(has_line(0) && !has_line(2) && has_line(3));
        QTest::keyClick(&view, Qt::Key_Right);
        QCOMPARE(view.accessibleDescription(), "Sun 25 Oct 02:01, for 1 min\ngpu1/gpu0: 50%");
        QTest::keyClick(&view, Qt::Key_Right);
        QVERIFY(view.accessibleDescription().endsWith("gpu1/gpu0: no data"));

        QSignalSpy zooms(&view, &GraphView::zoomed);
        drag(view, 3, 1);
        QCOMPARE(qRound(zooms.at(0).at(0).toDouble() / 10), 9);
        QCOMPARE(qRound(zooms.at(0).at(1).toDouble() / 10), 21);
    }

    void pictures_are_valid_whatever_the_names() {
        QVERIFY(QImage::fromData(GraphFiles::content(load_with_a_gap(), "today", "png"), "PNG").width() >=
                1800);
        QXmlStreamReader drawing(GraphFiles::content(load_with_a_gap(), "today", "svg"));
        QString words;
        while (!drawing.atEnd()) {
            words += drawing.readNext() == QXmlStreamReader::Characters ? drawing.text() : QStringView();
        }
        QVERIFY2(!drawing.hasError(), qPrintable(drawing.errorString()));
        QVERIFY(words.contains("<b>Load</b> & more") && words.contains("gpu1/gpu0"));
    }

    void filters_zoom_and_clicks_lead_to_the_runs() {
        WindowDriver driver(lab_->admin_home());
        driver.click("go_usage");
        AWAIT(driver.words("runs_figure") == "3");
        driver.choose("exercise_filter", "scan");
        AWAIT(driver.words("runs_figure") == "2");
        driver.choose("exercise_filter", "All exercises");
        driver.choose("period", "Last hour");
        auto& waits = driver.find<GraphView>("queue_wait_graph");
        AWAIT(waits.graph().edges.back() - waits.graph().edges.front() < 4000);
        const auto steps = static_cast<int>(waits.graph().places.size());
        drag(waits, steps * 6 / 10, steps - 2);
        AWAIT(driver.words("runs_figure") == "1");
        driver.click("zoom_back");
        AWAIT(driver.words("runs_figure") == "2");

        driver.click("tab_gpu_time");
        auto& people = driver.find<GraphView>("gpu_by_person_graph");
        QTest::mouseClick(&people, Qt::LeftButton, {}, centre_of(people, 0));
        AWAIT(driver.words("run_count") == "1 in all · GPU time by person: student1");
        QVERIFY(driver.has_row("runs", "matmul.cu"));
        driver.click("show_all");
        AWAIT(driver.words("run_count") == "2 in all");
    }

    void a_student_saves_their_own_data_and_report() {
        WindowDriver driver(lab_->home("student1"));
        driver.click("go_usage");
        driver.click("tab_gpu_time");
        QVERIFY(driver.visible("person_data") == nullptr && driver.visible("person_filter") == nullptr);
        driver.find("gpu_by_exercise_graph").parentWidget()->findChild<QMenu*>()->actions().back()->trigger();
        QCOMPARE(saved(driver, "own.csv"), "\xEF\xBB\xBF"
                                           "exercise,Own runs (seconds),runs\r\nscan,7,1\r\nmatmul,2,1\r\n");
        driver.click("term_report");
        const std::string report = saved(driver, "report.pdf");
        QVERIFY(report.starts_with("%PDF") && QByteArray::fromStdString(report).count("/Type /Page\n") >= 3);
    }

    void an_admin_exports_and_erases_a_person() {
        WindowDriver driver(lab_->admin_home());
        driver.click("go_usage");
        driver.click("person_data");
        driver.type("whose", "student2");
        driver.save();
        QVERIFY(mentions(saved(driver, "student2.json"), "scan.cu"));
        driver.click("person_data");
        driver.type("whose", "student2");
        driver.click("erase");
        driver.find("confirmation").findChild<QPushButton*>("save")->click();
        AWAIT(driver.words("runs_figure") == "2" && driver.visible("person_data_dialog") == nullptr);
    }
};

QTEST_MAIN(DesktopStatisticsTest)
#include "desktop_statistics_test.moc"
