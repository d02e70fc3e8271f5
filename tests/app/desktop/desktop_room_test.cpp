#include "app/desktop/pages/run_page.hpp"
#include "app/desktop/room/seat_map.hpp"
#include "tests/app/desktop/window_driver.hpp"
#include "tests/support/test_lab.hpp"

#include <QCheckBox>
#include <QTest>

using namespace warproom;
using namespace warproom::desktop;

namespace {

constexpr const char* marked_up = "<b>x</b>&y";

/// Holds its slot until it is ended.
constexpr const char* holder = R"(#include <unistd.h>
int main() {
    void* memory = nullptr;
    cudaMalloc(&memory, 4);
    while (cudaMemset(memory, 0, 4) == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess) usleep(100000);
    return 1;
})";

/// teacher1 at a desk, and student1 and student2 of their course at pc-1 and pc-2.
struct Classroom : TestLab {
    Classroom() {
        add_person("teacher1", home("desk"), Role::instructor);
        client(home("desk"))
            .call(api::ImportRoster{"GPU 1",
                                    {{.name = marked_up, .login = "student1"}, {.login = "student2"}}});
        for (const Person& person : admin().call(api::GetLab{}).people) {
            if (person.role == Role::student) {
                const Home pc = add_agent(std::string("pc-") + person.login.back()).home();
                sign_in_with_code(pc, admin().call(api::MakeSignInCode{person.id}).code);
            }
        }
    }

    QString seat_of(const std::string& pc) {
        const std::optional<Seat> seat = machine(pc).seat;
        return seat ? QString("%1 %2,%3").arg(text(seat->room)).arg(seat->row).arg(seat->column) : "none";
    }
};

} // namespace

class DesktopRoomTest : public QObject {
    Q_OBJECT

private slots:
    void an_instructor_arranges_two_rooms() {
        Classroom lab;
        WindowDriver teacher(lab.home("desk"));
        teacher.click("go_lab");
        teacher.click("show_map");
        teacher.click("first_arrangement");
        AWAIT(lab.seat_of("pc-2") == "Room 1 0,1");

        teacher.click("arrange");
        auto& map = teacher.find<SeatMap>("seat_map");
        QTest::keyClick(&map, Qt::Key_Right);
        // Faster than the hub answers.
        for (const Qt::Key key : {Qt::Key_Right, Qt::Key_Right, Qt::Key_Down}) {
            QTest::keyClick(&map, key, Qt::ControlModifier);
        }
        AWAIT(lab.seat_of("pc-1") == "Room 1 1,2");
        QCOMPARE(lab.seat_of("pc-2"), "Room 1 0,0");

        teacher.click("lay_out");
        teacher.type("name", "Annex");
        teacher.save();
        teacher.choose("rooms", "Annex");
        teacher.click("rename_room");
        teacher.type("name", marked_up);
        teacher.save();
        QCOMPARE(lab.seat_of("pc-1"), "<b>x</b>&y 0,0");

        const MachineId pc = lab.machine("pc-1").id;
        lab.hub().kill();
        teacher.find("away");
        const auto before = map.plan().place_of(pc);
        QTest::keyClick(&map, Qt::Key_Right, Qt::ControlModifier);
        QVERIFY(teacher.words("refusal").contains("nothing was changed"));
        QVERIFY(map.plan().place_of(pc) == before);
    }

    void hands_are_seen_longest_first_and_messages_arrive() {
        Classroom lab;
        WindowDriver teacher(lab.home("desk"));
        WindowDriver first(lab.home("pc-1"));
        WindowDriver second(lab.home("pc-2"));
        second.click("hand");
        second.save();
        first.click("hand");
        first.type("note", "<i>why?</i>");
        first.save();
        AWAIT(teacher.words("count") == "2");
        teacher.click("go_lab");
        QCOMPARE(teacher.words("hand_person"), "student2");
        teacher.click("clear_hand");
        AWAIT(teacher.words("hand_person") == "<b>x</b>&y (student1)");
        QVERIFY(teacher.words("hand_facts").startsWith("pc-1") &&
                teacher.words("hand_facts").endsWith("<i>why?</i>"));
        AWAIT(second.find<QPushButton>("hand").text() == "Raise my hand");

        teacher.click("show_hand");
        teacher.click("message_selected");
        teacher.type("text", "<h1>On my way");
        teacher.save();
        QCOMPARE(first.words("message"), "teacher1: <h1>On my way");
        first.click("dismiss_message");
        first.click("hand");
        AWAIT(teacher.visible("hands") == nullptr);

        teacher.click("message_room");
        teacher.type("text", "Ten minutes left");
        teacher.save();
        QCOMPARE(first.words("message"), "teacher1: Ten minutes left");
        QCOMPARE(second.words("message"), "teacher1: Ten minutes left");
        first.click("messages");
        QCOMPARE(first.find("messages_dialog").findChildren<QLabel*>("message_text").size(), 2);
        first.window().link().sign_out();
        first.find("your_login");
        QVERIFY(first.visible("message") == nullptr && first.visible("messages_dialog") == nullptr);
    }

    void an_exclusive_run_waits_until_the_instructor_ends_the_other() {
        Classroom lab;
        lab.add_node("gpu1");
        lab.admin().call(api::SavePool{"a&b", {lab.device("gpu1/cpu").id}});
        write_file(lab.folder() / "holder.cu", holder);
        WindowDriver teacher(lab.home("desk"));
        teacher.click("go_lab");
        teacher.choose_for_pc("pc-1", "Pool a&&b");
        teacher.select("pcs", "pc-2", Qt::ControlModifier);
        teacher.drop_on_pc("a&b", "pc-1");
        AWAIT(teacher.pc_cell("pc-2", PcModel::assigned) == "Pool a&b");

        const auto run = [&](WindowDriver& student, bool exclusive) {
            student.click("go_run");
            student.find<RunPage>("run_page").open_file(text(lab.folder() / "holder.cu"));
            student.find<QCheckBox>("exclusive").setChecked(exclusive);
            student.click("run");
        };
        WindowDriver first(lab.home("pc-1"));
        WindowDriver second(lab.home("pc-2"));
        run(first, false);
        AWAIT(teacher.pc_cell("pc-1", PcModel::detail) == "holder.cu on gpu1/cpu");
        run(second, true);
        AWAIT(second.words("outcome") == "Queued");
        QVERIFY(second.words("summary").contains("Place 1"));
        AWAIT(teacher.pc_cell("pc-2", PcModel::state) == "Queued");

        teacher.select("pcs", "pc-1");
        teacher.click("end_run");
        QVERIFY(teacher.words("loss").contains("holder.cu of student1"));
        teacher.save();
        AWAIT(first.words("outcome") == "Stopped");
        AWAIT(second.words("outcome") == "Running");
        teacher.click("show_runs");
        AWAIT(teacher.cell("live_runs", "student2", 0) == "Running");
        teacher.select("live_runs", "student2");
        teacher.click("end_run");
        teacher.save();
        AWAIT(second.words("outcome") == "Stopped");
    }

    void a_person_changes_their_password() {
        TestLab lab;
        lab.add_person("student1", lab.home("laptop"));
        TestLab::client(lab.home("laptop")).call(api::ChangePassword{"", "warp and weft"});
        WindowDriver driver(lab.home("laptop"));
        driver.click("change_password");
        driver.type("current_password", "not this one");
        driver.type("new_password", "a longer thread");
        driver.type("repeated_password", "a longer threat");
        driver.click("save");
        QCOMPARE(driver.words("error"), "The two new passwords differ.");
        driver.type("repeated_password", "a longer thread");
        driver.click("save");
        QVERIFY2(driver.words("error").contains("wrong"), qPrintable(driver.words("error")));
        driver.type("current_password", "warp and weft");
        driver.save();
        QCOMPARE(HubClient(lab.address(), "")
                     .call(api::SignInWithPassword{"student1", "a longer thread"})
                     .person.login,
                 "student1");
    }
};

QTEST_MAIN(DesktopRoomTest)
#include "desktop_room_test.moc"
