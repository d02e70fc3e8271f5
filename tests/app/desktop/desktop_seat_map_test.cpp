#include "app/desktop/room/room_view.hpp"
#include "app/desktop/room/seat_map.hpp"

#include <QComboBox>
#include <QLineEdit>
#include <QMimeData>
#include <QRandomGenerator>
#include <QTableView>
#include <QTest>
#include <QTextDocumentFragment>
#include <QToolTip>

using namespace warproom;
using namespace warproom::desktop;

namespace {

/// pc-1 and so on, with those numbers for ids.
api::Lab lab_of(int pcs) {
    api::Lab lab;
    for (int pc = 1; pc <= pcs; ++pc) {
        lab.machines.push_back({.id = MachineId{pc}, .name = "pc-" + std::to_string(pc), .online = true});
    }
    return lab;
}

PcSet pcs(std::initializer_list<int> numbers) {
    PcSet set;
    for (const int each : numbers) {
        set.insert(MachineId{each});
    }
    return set;
}

void apply_moves(const SeatChanges& changes, api::Lab& lab) {
    for (const auto& [pc, seat] : changes) {
        lab.machines.at(number(pc) - 1).seat = seat;
    }
}

/// A view whose moves are all agreed to.
struct Room {
    explicit Room(api::Lab start) : lab(std::move(start)) {
        QObject::connect(&view, &RoomView::moved, [this](const SeatChanges& changes) {
            apply_moves(changes, lab);
            view.show_lab(lab, {});
        });
        view.resize(760, 660);
        view.show_lab(lab, {});
        view.show();
        press("show_map");
    }

    void press(const char* button) {
        view.findChild<QPushButton*>(button)->click();
        QCoreApplication::processEvents();
    }
    QPoint middle(int pc) const { return map.rect_of(map.plan().place_of(MachineId{pc}).value()).center(); }
    void click(int pc, Qt::KeyboardModifiers held = {}) {
        QTest::mouseClick(map.viewport(), Qt::LeftButton, held, middle(pc));
    }
    void drag(const QPoint& from, const QPoint& to) {
        QTest::mousePress(map.viewport(), Qt::LeftButton, {}, from);
        QTest::mouseMove(map.viewport(), to);
        QTest::mouseRelease(map.viewport(), Qt::LeftButton, {}, to);
    }
    /// The first room's rows, with a dot for a gap: "12.3/4".
    QString drawing() const {
        QStringList rows;
        for (const auto& [place, desk] : map.plan().desks()) {
            if (place.area == 0) {
                rows.resize(place.row + 1);
                rows.last() = rows.last().leftJustified(place.column, '.') + QString::number(desk + 1);
            }
        }
        return rows.join('/');
    }

    api::Lab lab;
    RoomView view{Role::instructor};
    SeatMap& map = *view.findChild<SeatMap*>();
    QTableView& table = *view.findChild<QTableView*>("pcs");
};

} // namespace

class DesktopSeatMapTest : public QObject {
    Q_OBJECT

private slots:
    void a_desk_says_what_matters_most() {
        api::Lab lab = lab_of(5);
        lab.machines[0].failures_in_a_row = 3;
        lab.machines[1].failures_in_a_row = 2;
        lab.machines[2].failures_in_a_row = 9;
        lab.running = {{.id = RunId{1}, .machine = "pc-3", .device = "gpu1/gpu0", .program = "%2.cu"}};
        lab.queue = {{.id = RunId{2}, .machine = "pc-3"},
                     {.id = RunId{3}, .machine = "pc-4", .program = "b.cu", .place = 2, .wait_s = 95}};
        lab.machines[4].online = false;
        lab.machines[4].offline_reason = "It was shut down.";
        QStringList said;
        for (const Desk& desk : make_desks(lab)) {
            said << desk.status.text + '|' + desk.detail + '|' + QString::number(desk.runs.size());
        }
        QCOMPARE(said,
                 QStringList({"Failing|The last 3 runs failed|0", "Online||0", "Running|%2.cu on gpu1/gpu0|2",
                              "Queued|Place 2, about 2 min to wait: b.cu|1", "Offline|It was shut down.|0"}));
    }

    void one_click_seats_everyone_and_a_drag_moves_or_swaps() {
        Room room(lab_of(8));
        room.press("first_arrangement");
        QCOMPARE(room.drawing(), "12.34/56.78");
        room.drag(room.middle(1), room.middle(6));
        QCOMPARE(room.drawing(), "12.34/56.78"); // outside Arrange, that selects
        QVERIFY(room.view.selected_pcs() == pcs({1, 2, 5, 6}));

        room.press("arrange");
        room.drag(room.middle(1), room.map.rect_of({0, 1, 0}).center());
        QCOMPARE(room.drawing(), "...34/12.78/56");
        room.drag(room.middle(3), room.middle(2));
        QCOMPARE(room.drawing(), "...24/13.78/56");
        room.drag(room.middle(8), room.map.rect_of({1, 0, 0}).center());
        QVERIFY(!room.lab.machines[7].seat);
    }

    void the_keyboard_selects_and_arranges() {
        Room room(lab_of(4));
        room.press("arrange");
        QTest::keyClick(&room.map, Qt::Key_Right);
        QTest::keyClick(&room.map, Qt::Key_Right, Qt::ShiftModifier);
        QVERIFY(room.view.selected_pcs() == pcs({1, 2}));
        QVERIFY(room.map.accessibleDescription().startsWith("pc-2: Online"));
        for (const Qt::Key key :
             {Qt::Key_Up, Qt::Key_Up, Qt::Key_Up, Qt::Key_Up, Qt::Key_Left, Qt::Key_Right}) {
            QTest::keyClick(&room.map, key, Qt::ControlModifier);
        }
        QCOMPARE(room.drawing(), ".12");
        QTest::keyClick(&room.map, Qt::Key_Down);
        QVERIFY(room.view.selected_pcs() == pcs({4}));
    }

    void no_move_puts_two_pcs_on_a_seat() {
        QRandomGenerator random(7);
        api::Lab lab = lab_of(24);
        apply_moves(lay_out(make_desks(lab), pcs({1, 2, 3, 4, 5, 6, 7}), {"A", 3, 2}), lab);
        apply_moves(lay_out(make_desks(lab), pcs({8, 9, 10, 11}), {"B", 4, 0}), lab);
        for (int turn = 0; turn < 1000; ++turn) {
            const FloorPlan plan(make_desks(lab), true);
            const MachineId carried{random.bounded(1, 25)};
            PcSet moving = pcs({random.bounded(1, 25), random.bounded(1, 25), random.bounded(1, 25)});
            moving.insert(carried);
            const Place to{random.bounded(static_cast<int>(plan.areas().size())), random.bounded(3),
                           random.bounded(4)};
            apply_moves(plan.move(moving, plan.place_of(carried).value(), to), lab);
            std::set<std::tuple<std::string, int, int>> seats;
            for (const Machine& pc : lab.machines) {
                QVERIFY(!pc.seat || (pc.seat->row >= 0 && pc.seat->column >= 0 &&
                                     seats.emplace(pc.seat->room, pc.seat->row, pc.seat->column).second));
            }
        }
    }

    void the_map_and_the_table_share_a_selection_a_filter_and_a_room() {
        api::Lab lab = lab_of(6);
        apply_moves(lay_out(make_desks(lab), pcs({1, 2, 3, 4}), {"A"}), lab);
        apply_moves(lay_out(make_desks(lab), pcs({5, 6}), {"B"}), lab);
        lab.people = {{PersonId{1}, "student1", "Student One"}};
        lab.machines[1].seated = "student1";
        Room room(lab);
        room.click(1);
        room.click(3, Qt::ControlModifier);
        room.table.sortByColumn(PcModel::name, Qt::DescendingOrder);
        QCOMPARE(room.table.selectionModel()->selectedRows().size(), 2);
        QVERIFY(room.table.selectionModel()->isRowSelected(5) &&
                room.table.selectionModel()->isRowSelected(3));
        room.table.clearSelection();
        room.table.selectRow(0);
        room.view.show_lab(lab, {});
        QVERIFY(room.map.selection() == pcs({6}));

        auto& filter = *room.view.findChild<QLineEdit*>("pcs_filter");
        filter.setText("t one");
        QVERIFY(room.view.selected_pcs().empty());
        QTest::keyClick(&room.map, Qt::Key_A, Qt::ControlModifier);
        QVERIFY(room.view.selected_pcs() == pcs({2}));

        filter.clear();
        QTest::keyClick(room.view.findChild<QComboBox*>("rooms"), Qt::Key_End);
        QCOMPARE(room.view.room(), "B");
        QCOMPARE(room.table.model()->rowCount(), 2);
        QVERIFY(room.view.selected_pcs().empty());
        room.view.show_pc(MachineId{4});
        QVERIFY(!room.view.room() && room.view.selected_pcs() == pcs({4}));
    }

    void a_pool_dropped_on_a_selected_desk_goes_to_all_of_them() {
        Room room(lab_of(3));
        std::vector<PcSet> drops;
        connect(&room.view, &RoomView::dropped, [&](const PcSet& onto) { drops.push_back(onto); });
        room.click(1);
        room.click(2, Qt::ShiftModifier);
        const auto data = to_mime_data({.pool = PoolId{1}});
        for (const int pc : {2, 3}) {
            QDragEnterEvent enter({}, Qt::CopyAction, data.get(), Qt::LeftButton, {});
            QDropEvent drop(room.middle(pc), Qt::CopyAction, data.get(), Qt::LeftButton, {});
            QCoreApplication::sendEvent(room.map.viewport(), &enter);
            QCoreApplication::sendEvent(room.map.viewport(), &drop);
        }
        QVERIFY(drops == (std::vector{pcs({1, 2}), pcs({3})}));
    }

    void a_tooltip_keeps_names_plain() {
        api::Lab lab = lab_of(1);
        lab.people = {{PersonId{1}, "student1", "<b>x</b>&y"}};
        lab.machines[0].seated = "student1";
        lab.hands = {{PersonId{1}, MachineId{1}, "<img src=x>"}};
        const Room room(lab);
        QHelpEvent help(QEvent::ToolTip, room.middle(1), {});
        QCoreApplication::sendEvent(room.map.viewport(), &help);
        QCOMPARE(QTextDocumentFragment::fromHtml(QToolTip::text()).toPlainText(),
                 "pc-1: Online\n<b>x</b>&y (student1)\nHand raised: <img src=x>\nNot assigned");
    }
};

QTEST_MAIN(DesktopSeatMapTest)
#include "desktop_seat_map_test.moc"
