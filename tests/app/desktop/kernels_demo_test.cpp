// The Demos page's sort and multiplication, in the real window and on a real lab.

#include "tests/app/desktop/window_driver.hpp"
#include "tests/support/test_lab.hpp"

#include <QLabel>
#include <QTabBar>
#include <QTest>

using namespace warproom;
using namespace warproom::desktop;

class KernelsDemoTest : public QObject {
    Q_OBJECT

    QString run() {
        driver_->click("run_kernels");
        WindowDriver::eventually([&] { return driver_->words("demo_outcome") != "Running"; });
        QCoreApplication::sendPostedEvents(); // shows the widgets of the last reports
        return driver_->words("demo_outcome");
    }

    QStringList all(const char* name) {
        QStringList found;
        for (const QWidget* widget : driver_->window().findChildren<QWidget*>(name)) {
            const auto* label = qobject_cast<const QLabel*>(widget);
            if (widget->isVisible()) {
                found << (label != nullptr ? label : widget->findChildren<QLabel*>().back())->text();
            }
        }
        return found;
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
        auto& tabs = driver_->find<QTabBar>("demo_tabs");
        tabs.setCurrentIndex(tabs.count() - 1);
    }
    void cleanupTestCase() {
        driver_.reset();
        lab_.reset();
    }

    void a_sort_is_compared_with_this_pc() {
        driver_->choose("kernels_size", QLocale().toString(100'000) + " keys");
        QCOMPARE(run(), "Succeeded");
        QCOMPARE(all("kernels_device"), QStringList({"this PC, in C++", "server/cpu, in CUDA"}));
        QCOMPARE(all("kernels_rate").filter("million keys/s").size(), 2);
        QCOMPARE(lab_->runs().back().program.c_str(), "bitonic-sort");
    }

    void a_multiplication_runs_where_the_lab_picks() {
        driver_->choose("kernels_operation", "Matrix multiplication");
        QCOMPARE(all("kernels_device"), QStringList());
        driver_->choose("kernels_size", "64 × 64");
        driver_->choose("kernels_devices", "The one that the lab picks");
        QCOMPARE(run(), "Succeeded");
        QCOMPARE(all("kernels_device"), QStringList("server/cpu, in CUDA"));
        QCOMPARE(all("kernels_rate").filter("GFLOP/s").size(), 1);
    }

    void a_device_that_fails_says_why_in_its_row() {
        const Pool pool = lab_->admin().call(api::SavePool{
            "small", {lab_->device("server/cpu").id}, PoolRules{.limits = {.memory_bytes = 8 << 20}}});
        lab_->admin().call(api::Assign{.person = lab_->admin_person().id, .pool = pool.id});
        driver_->choose("kernels_size", "1024 × 1024");
        driver_->choose("kernels_devices", "All of mine, and this PC");
        QCOMPARE(run(), "Failed");
        QCOMPARE(all("kernels_rate").size(), 1);
        QCOMPARE(all("kernels_failure").filter("too little memory").size(), 1);
    }
};

QTEST_MAIN(KernelsDemoTest)
#include "kernels_demo_test.moc"
