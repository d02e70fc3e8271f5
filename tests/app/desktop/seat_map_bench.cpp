// Times the room's drawing and updating with 500 made-up PCs, with no hub and no screen:
//     QT_QPA_PLATFORM=offscreen build/tests/bin/seat_map_bench

#include "app/desktop/room/room_view.hpp"
#include "app/desktop/room/seat_map.hpp"

#include <QApplication>
#include <QKeyEvent>
#include <QScrollBar>

#include <cstdio>
#include <ctime>

using namespace warproom;
using namespace warproom::desktop;

namespace {

constexpr int pc_count = 500;
constexpr int repeats = 200;

/// From one `turn` to the next, about half of the PCs change their state.
api::Lab busy_lab(int turn, int per_room, int per_row) {
    api::Lab lab;
    lab.pools = {{PoolId{1}, "lab-a"}};
    for (int pc = 0; pc < pc_count; ++pc) {
        const std::string name = "pc-" + std::to_string(pc);
        const std::string login = "student" + std::to_string(pc);
        const int state = (pc + turn) % 10;
        lab.people.push_back({PersonId{pc + 1}, login, login});
        lab.assignments.push_back(
            {.id = AssignmentId{pc + 1}, .machine = MachineId{pc + 1}, .pool = PoolId{1}});
        lab.machines.push_back(
            {.id = MachineId{pc + 1},
             .name = name,
             .online = state != 9,
             .seated = login,
             .seat = Seat{"Room " + std::to_string(pc / per_room), pc % per_room / per_row, pc % per_row},
             .failures_in_a_row = state == 6 ? 4 : 0});
        if (state < 2) {
            lab.running.push_back({RunId{pc}, login, name, "gpu1/gpu0", "matmul.cu"});
        } else if (state < 4) {
            lab.queue.push_back(
                {RunId{pc}, login, name, "matmul.cu", 0, static_cast<int>(lab.queue.size()) + 1, 9});
        } else if (state == 4) {
            lab.hands.push_back({PersonId{pc + 1}, MachineId{pc + 1}});
        }
    }
    return lab;
}

/// The process's own processor time, which other work on the machine does not add to.
double milliseconds_used() {
    return 1000.0 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

void measure(const char* what, const std::function<void(int)>& act) {
    std::vector<double> times;
    for (int turn = 0; turn < repeats; ++turn) {
        const double start = milliseconds_used();
        act(turn);
        QCoreApplication::processEvents(); // paints
        times.push_back(milliseconds_used() - start);
    }
    std::ranges::sort(times);
    std::printf("  %-34s median %5.1f ms   99th percentile %5.1f ms\n", what, times[repeats / 2],
                times[repeats * 99 / 100 - 1]);
}

void measure_lab(const char* title, int per_room, int per_row) {
    std::puts(title);
    const std::array labs{busy_lab(0, per_room, per_row), busy_lab(1, per_room, per_row)};
    RoomView view(Role::instructor);
    view.resize(1270, 980); // its share of a 1920 by 1080 window
    view.show_lab(labs[0], {});
    view.show();
    QCoreApplication::processEvents();
    SeatMap& map = *view.findChild<SeatMap*>();
    const auto update = [&](int turn) { view.show_lab(labs.at((turn + 1) % 2), {}); };

    measure("frame", [&](int turn) {
        map.verticalScrollBar()->setValue(turn * 20);
        map.viewport()->update();
    });
    measure("update and frame", update);
    measure("select all or none, and frame", [&](int turn) {
        QKeyEvent press(QEvent::KeyPress, turn % 2 == 0 ? Qt::Key_Escape : Qt::Key_A,
                        turn % 2 == 0 ? Qt::NoModifier : Qt::ControlModifier);
        QCoreApplication::sendEvent(&map, &press);
    });
    measure("update and frame, all selected", update);
    view.findChild<QPushButton*>("show_table")->click();
    measure("the same, in the table", update);
}

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    apply_theme(ThemeChoice::light);
    measure_lab("500 PCs in one room, all in view", pc_count, 28);
    measure_lab("500 PCs in ten rooms, with names and states", 50, 10);
}
