#include "../../../server/hub/coursework/doubling.hpp"
#include "../../../server/hub/upkeep/test_directory.hpp"
#include "tests/app/desktop/window_driver.hpp"

using namespace warproom;
using namespace warproom::desktop;

class DesktopUpkeepTest : public QObject {
    Q_OBJECT

    void open_upkeep() {
        driver_.emplace(lab_->admin_home()).click("go_manage");
        driver_->click("go_upkeep");
    }

    std::optional<TestLab> lab_;
    std::optional<WindowDriver> driver_;

private slots:
    void init() {
        QLocale::setDefault(QLocale::c());
        apply_theme(ThemeChoice::light);
        lab_.emplace();
    }

    void cleanup() { driver_.reset(); }

    void backs_up_and_archives_a_term_whose_marks_stay_in_reach() {
        const TestCourse course(*lab_, "GPU 1", 2);
        const ReleaseId release = course.release(doubling_exercise());
        course.student(0).call(api::Submit{release, "key", {{"main.c", "mine"}}});
        open_upkeep();
        WindowDriver& driver = *driver_;
        AWAIT(driver.words("backup_state") == "None yet");
        const Path file = lab_->folder() / "lab.backup";
        driver.click("back_up");
        driver.choose_file(text(file));
        AWAIT(driver.words("backup_state") == "Saved");
        VERIFY_SAYS("1 submission", ask(lab_->home("elsewhere"), {"restore", file}));

        driver.click("archive_term");
        driver.type("term_name", "2026 autumn");
        driver.save();
        AWAIT(driver.words("loss").contains("accounts that close: 2"));
        QVERIFY(lab_->admin().call(api::ListTerms{}).terms.empty());
        driver.save();
        QCOMPARE(driver.cell("archived_terms", "2026 autumn", 3), "GPU 1");
        AWAIT(driver.words("backup_state") == "Recent");

        driver_.emplace(course.teacher_home).click("go_class");
        driver_->choose("term", "2026 autumn");
        AWAIT(driver_->cell("releases", "Double", 3) == "Archived");
        QVERIFY(!driver_->visible("withdraw"));
        driver_->click("open_release");
        AWAIT(driver_->has_row("grid", "student1"));
    }

    void takes_a_certificate_and_a_directory() {
        if (!TestDirectory::is_installed()) {
            QSKIP("It needs slapd.");
        }
        TestDirectory directory(lab_->folder() / "directory");
        directory.start();
        const auto issued = Authority(lab_->folder() / "authority").issue("hub", "DNS:hub.example.edu");
        open_upkeep();
        WindowDriver& driver = *driver_;
        AWAIT(driver.words("certificate_state") == "Never expires");
        driver.click("use_certificate");
        driver.type("chain_file", text(issued.chain));
        driver.click("save");
        AWAIT(driver.words("error").contains("No private key"));
        driver.type("key_file", text(issued.key));
        driver.save();
        AWAIT(driver.words("certificate_state") == "Expires soon");

        driver.click("use_directory");
        driver.type("url", text(directory.url));
        driver.type("base", TestDirectory::base);
        driver.type("search_as", TestDirectory::reader);
        driver.type("search_password", "university-reader");
        driver.click("save");
        AWAIT(driver.words("error").contains("in TLS"));
        driver.type("authority_file", text(directory.authority_file()));
        driver.save();
        AWAIT(driver.words("directory_state") == "In use");
        driver.click("remove_directory");
        driver.save();
        AWAIT(driver.words("directory_state") == "Not used");
    }
};

QTEST_MAIN(DesktopUpkeepTest)
#include "desktop_upkeep_test.moc"
