#include "core/protocol/slurm/routes.hpp"
#include "tests/app/desktop/window_driver.hpp"
#include "tests/support/test_lab.hpp"

#include <QSpinBox>
#include <QTest>

using namespace warproom;
using namespace warproom::desktop;

namespace {

/// Shell scripts in the place of a cluster that refuses the partition "none", and is otherwise full.
void play_slurm(TestLab& lab) {
    const std::map<std::string, std::string> scripts{
        {"sbatch",
         R"(case "$*" in *=none*) echo 'sbatch: error: invalid partition specified: none' >&2; exit 1;; esac
for word; do name=${word#--job-name=}; done
echo "$name|4711|PENDING|3:00:00|N/A|n/a|Resources|" >queue; echo 4711)"},
        {"squeue", "touch queue; cat queue"},
        {"scancel", ": >queue"}};
    for (const auto& [name, script] : scripts) {
        write_file(lab.folder() / name, "#!/bin/sh\ncd \"${0%/*}\"\n" + script + "\n");
        permissions(lab.folder() / name, std::filesystem::perms::owner_all);
    }
    write_file(lab.admin_home().settings_folder() / "slurm.toml",
               "commands = '" + lab.folder().string() + "'\npoll_seconds = 1");
}

} // namespace

class DesktopSlurmTest : public QObject {
    Q_OBJECT

private slots:
    void configures_a_pool_and_shows_slurms_reasons() {
        apply_theme(ThemeChoice::light);
        TestLab lab;
        WindowDriver driver(lab.admin_home());
        driver.click("go_manage");
        driver.click("go_slurm");
        AWAIT(driver.visible("slurm_problem") && driver.words("slurm_problem").contains("slurm.toml"));
        play_slurm(lab);

        driver.click("add_slurm_pool");
        driver.type("name", "campus");
        driver.type("partition", "none");
        driver.find<QSpinBox>("gpus").setValue(2);
        driver.find<QSpinBox>("lead").setValue(1440);
        driver.save();
        const SlurmPool pool = lab.admin().call(api::GetSlurm{}).pools.at(0);
        QCOMPARE(pool.settings.gpus, 2);
        for (int weekday = 1; weekday <= 7; ++weekday) {
            lab.admin().call(api::Assign{
                .person = lab.admin_person().id, .pool = pool.id, .weekly = WeeklyTime{weekday, 0, 1440}});
        }
        AWAIT(driver.visible("slurm_jobs") && driver.has_row("slurm_jobs", "Refused"));
        QVERIFY(driver.cell("slurm_jobs", "Refused", 6).contains("invalid partition"));
        QVERIFY(!driver.visible("slurm_problem"));

        driver.select("slurm_pools", "campus");
        driver.click("change_slurm_pool");
        driver.type("partition", "gpu");
        driver.save();
        AWAIT(driver.has_row("slurm_jobs", "Slurm says PENDING (Resources)."));

        driver.click("remove_slurm_pool");
        driver.save();
        AWAIT(driver.has_row("slurm_jobs", "Released"));
    }
};

QTEST_MAIN(DesktopSlurmTest)
#include "desktop_slurm_test.moc"
