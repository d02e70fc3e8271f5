// The Demos page's random numbers, in the real window and on a real lab.

#include "app/desktop/demos/random_charts.hpp"
#include "app/desktop/demos/triple_plot.hpp"
#include "tests/app/desktop/window_driver.hpp"
#include "tests/support/test_lab.hpp"

#include <QComboBox>
#include <QListWidget>
#include <QTest>

using namespace warproom;
using namespace warproom::desktop;

class RandomDemosTest : public QObject {
    Q_OBJECT

    /// Returns the outcome, with the reason for a failure.
    QString run(const QString& title) {
        auto& list = driver_->find<QListWidget>("random_demos");
        list.setCurrentItem(list.findItems(title, Qt::MatchExactly).value(0));
        driver_->click("run_random");
        WindowDriver::eventually([&] { return driver_->words("demo_outcome") != "Running"; });
        QCoreApplication::sendPostedEvents(); // shows the widgets of the last reports
        return driver_->words("demo_outcome") +
               (driver_->visible("demo_detail") != nullptr ? ": " + driver_->words("demo_detail") : "");
    }

    template <class Widget = QWidget>
    std::vector<Widget*> all(const char* name) {
        std::vector<Widget*> found;
        for (QWidget* widget : driver_->window().findChildren<QWidget*>(name)) {
            if (widget->isVisible()) {
                found.push_back(dynamic_cast<Widget*>(widget));
            }
        }
        return found;
    }

    /// Of a thousand upright strips across the picture, how many hold a point.
    static qsizetype strips_used(const TriplePlot& plot) {
        QSet<int> strips;
        for (const QPointF point : plot.projected()) {
            strips << qRound(point.x() * 1000 / 1.8);
        }
        return strips.size();
    }

    std::optional<TestLab> lab_;
    std::optional<WindowDriver> driver_;

private slots:
    void initTestCase() {
        lab_.emplace();
        lab_->add_node("server");
        lab_->assign(lab_->admin_person(), "server/cpu");
        driver_.emplace(lab_->admin_home());
        driver_->click("go_demos");
    }
    void cleanupTestCase() {
        driver_.reset();
        lab_.reset();
    }

    void pi_converges_in_a_recorded_run() {
        QCOMPARE(run("Monte Carlo pi"), "Succeeded");
        QVERIFY(driver_->words("pi_estimate").startsWith("π ≈ 3.141"));
        QCOMPARE(driver_->find<ErrorChart>("error_chart").place_count(), 20);
        QCOMPARE(lab_->runs().back().device.value(), "server/cpu");
        QCOMPARE(lab_->runs().back().report->outcome, Outcome::ok);
    }

    void histograms_follow_their_densities() {
        QCOMPARE(run("Distributions"), "Succeeded");
        const auto charts = all<HistogramChart>("histogram_chart");
        QCOMPARE(charts.size(), 4);
        for (const HistogramChart* chart : charts) {
            for (int bin = 0; bin < chart->place_count(); ++bin) {
                const QStringList lines = chart->reading(bin).split('\n');
                const double drawn = QLocale().toDouble(lines[1].section(": ", 1));
                const double expected = QLocale().toDouble(lines[2].section(": ", 1));
                QVERIFY2(std::abs(drawn - expected) < 5 * std::sqrt(expected + 1),
                         qPrintable(chart->reading(bin)));
            }
        }
    }

    void randus_planes_show_until_the_cube_is_turned() {
        QCOMPARE(run("Triples in a cube"), "Succeeded");
        const auto plots = all<TriplePlot>("triple_plot");
        QVERIFY(strips_used(*plots.at(0)) > 500);
        QCOMPARE(strips_used(*plots.at(1)), 15);
        QTest::keyClick(plots.at(0), Qt::Key_Right);
        QVERIFY(strips_used(*plots.at(1)) > 100);
        driver_->click("align_cubes");
        QCOMPARE(strips_used(*plots.at(1)), 15);
    }

    void a_shared_seed_is_compared_with_streams() {
        QCOMPARE(run("A shared seed"), "Succeeded");
        const auto& chart = driver_->find<ErrorChart>("error_chart");
        const QStringList lines = chart.reading(chart.place_count() - 1).split('\n');
        QVERIFY(lines[1].section("off by ", 1) < lines[2].section("off by ", 1));
    }

    void the_battery_fails_only_the_bad_examples() {
        QCOMPARE(run("Statistical tests"), "Succeeded");
        QStringList verdicts;
        for (const QWidget* verdict : all("battery_verdict")) {
            verdicts << verdict->accessibleName();
        }
        QCOMPARE(verdicts.join(' '), "Passed Passed Passed Passed Failed Failed");
    }

    void speeds_are_shown() {
        QCOMPARE(run("CPU against GPU"), "Succeeded");
        QCOMPARE(all("speed").size(), 12);
    }

    void a_refusal_is_explained() {
        driver_->find<QListWidget>("random_demos").setCurrentRow(0);
        driver_->find<QComboBox>("random_generator").setCurrentIndex(4);
        driver_->type("random_seed", "2");
        QVERIFY(run("Monte Carlo pi").contains("Use an odd one"));
        driver_->find<QComboBox>("demo_device").setCurrentText("GPU");
        QVERIFY(run("Monte Carlo pi").startsWith("Did not run: "));
    }
};

QTEST_MAIN(RandomDemosTest)
#include "random_demos_test.moc"
