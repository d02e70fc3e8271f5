#include "app/desktop/room/room_actions.hpp"

#include "app/desktop/pages/lab_dialogs.hpp"
#include "app/desktop/widgets/dialog.hpp"

#include <QMenu>
#include <QSpinBox>

namespace warproom::desktop {

RoomActions::RoomActions(LabLink& link, RoomView& view)
    : QObject(&view), link_(link), view_(view), menu_(new QMenu(&view)),
      message_(add_button(view.usual_actions(), tr("Message…"), "message_selected",
                          [this] { write_message(view_.selected_pcs()); })),
      end_(add_button(view.usual_actions(), tr("End run…"), "end_run", [this] { end_runs(); })),
      assign_(make_button(tr("Assign"), "assign", "menu")),
      lay_out_(
          add_button(view.arranging_actions(), tr("Put in rows…"), "lay_out", [this] { lay_out_rows(); })),
      rename_(
          add_button(view.arranging_actions(), tr("Rename room…"), "rename_room", [this] { rename_room(); })),
      take_off_(
          add_button(view.arranging_actions(), tr("Take off"), "take_off", [this] { take_off_map(); })) {
    menu_->setObjectName("assign_menu");
    auto* grants = new QMenu(assign_);
    assign_->setMenu(grants);
    view.usual_actions().addWidget(assign_);
    take_off_->setShortcut(QKeySequence::Delete);
    take_off_->setToolTip(tr("Takes the selected PCs off the map (Delete)"));
    connect(grants, &QMenu::aboutToShow, this, [this, grants] {
        grants->clear();
        offer_assignments(*grants);
    });
    connect(&view, &RoomView::selection_changed, this, &RoomActions::enable_buttons);
    connect(&view, &RoomView::menu_wanted, this, &RoomActions::show_menu);
    connect(&view, &RoomView::dropped, this, &RoomActions::assign);
    connect(&view, &RoomView::moved, this, &RoomActions::move);
    // Requests are answered in order, so a lab that comes after the last move's answer has every move.
    connect(&link, &LabLink::lab_changed, this, [this] {
        if (moves_under_way_ == 0) {
            view_.forget_moves();
        }
    });
}

QPushButton* RoomActions::add_button(QHBoxLayout& row, const QString& words, const char* name,
                                     const std::function<void()>& act) {
    QPushButton* button = make_button(words, name);
    connect(button, &QPushButton::clicked, this, act);
    row.addWidget(button);
    return button;
}

void RoomActions::enable_buttons() {
    const bool some = !view_.selected_pcs().empty();
    const bool seated = selected_room().has_value();
    message_->setEnabled(some);
    assign_->setEnabled(some);
    end_->setEnabled(!view_.selected_runs().empty());
    rename_->setEnabled(seated);
    take_off_->setEnabled(seated);
}

void RoomActions::offer_assignments(QMenu& menu) {
    const api::Lab& lab = link_.lab();
    const PcSet pcs = view_.selected_pcs();
    if (lab.devices.empty()) {
        menu.addAction(tr("The lab has no devices yet"))->setEnabled(false);
        return;
    }
    LabDialogs::offer_grants(menu, lab, [this, pcs](const Grant& grant) { assign(pcs, grant); });
    menu.addAction(tr("Unassign"), this, [this, pcs] { unassign(pcs); })
        ->setEnabled(
            std::ranges::any_of(pcs, [&](MachineId pc) { return assignment_of(lab, pc) != nullptr; }));
}

void RoomActions::show_menu(const QPoint& on_screen) {
    menu_->clear();
    if (!view_.is_arranging() && !view_.selected_pcs().empty()) {
        offer_assignments(*menu_);
        menu_->addSeparator();
    }
    for (QPushButton* button : {message_, end_, lay_out_, rename_, take_off_}) {
        if (button->isVisible() && button->isEnabled()) {
            menu_->addAction(button->text(), button, &QPushButton::click);
        }
    }
    if (!menu_->isEmpty()) {
        menu_->popup(on_screen);
    }
}

void RoomActions::assign(const PcSet& pcs, const Grant& grant) {
    std::vector<api::Assign> requests;
    for (const MachineId pc : pcs) {
        requests.push_back({.machine = pc, .pool = grant.pool, .device = grant.device});
    }
    link_.change(std::move(requests), this);
}

void RoomActions::unassign(const PcSet& pcs) {
    std::vector<api::Unassign> requests;
    for (const MachineId pc : pcs) {
        if (const Assignment* assignment = assignment_of(link_.lab(), pc)) {
            requests.push_back({assignment->id});
        }
    }
    link_.change(std::move(requests), this);
}

void RoomActions::end_runs() {
    const std::vector<RunId> ids = view_.selected_runs();
    QStringList names;
    const auto name = [&](const auto* run) {
        if (run != nullptr) {
            names << tr("%1 of %2").arg(text(run->program), text(run->person));
        }
    };
    for (const RunId id : ids) {
        name(find_by_id(link_.lab().running, id));
        name(find_by_id(link_.lab().queue, id));
    }
    Dialog::confirm(
        &view_, ids.size() == 1 ? tr("End this run?") : tr("End %1 runs?").arg(ids.size()),
        tr("This ends %1. Work that a program has not saved is lost, and so is a place in the queue.")
            .arg(Wording::some_of(names)),
        tr("End"), [this, ids](Dialog& dialog) {
            // One by one: a run that has just ended by itself must not spare the others.
            for (const RunId id : ids) {
                link_.ask(api::EndRun{id}, this, {}, [this](const Failure& failure) {
                    if (failure.cause() != Cause::not_found && failure.cause() != Cause::conflict) {
                        emit link_.refused(failure.what());
                    }
                });
            }
            dialog.accept();
        });
}

void RoomActions::write_message(const PcSet& pcs) {
    const std::optional<std::string> room = view_.room();
    api::SendMessage request;
    QStringList readers;
    for (const Desk& desk : view_.desks()) {
        if (pcs.empty() ? !room || (desk.seat && desk.seat->room == room) : pcs.contains(desk.id)) {
            if (room || !pcs.empty()) {
                request.machines.push_back(desk.id);
            }
            readers << desk.login;
        }
    }
    readers.removeAll(QString());
    readers.removeDuplicates();
    const QString title = !pcs.empty() ? tr("Message the selected PCs")
                          : room       ? tr("Message %1").arg(text(*room))
                                       : tr("Message the room");
    auto* dialog = new Dialog(title, "message_dialog", &view_);
    const QLineEdit* words = dialog->add_text(tr("Message"), "text");
    dialog->add_note(readers.isEmpty() ? tr("None of your students is seated there now.")
                                       : tr("It goes to %1.").arg(Wording::some_of(readers)));
    dialog->open_with(tr("Send"), [this, dialog, words, request]() mutable {
        request.text = typed(*words);
        dialog->submit(link_, request, [this](api::Delivery delivery) {
            if (delivery.people == 0) {
                emit link_.refused(
                    tr("The message reached nobody, as none of your students is seated there."));
            }
        });
    });
}

void RoomActions::move(const SeatChanges& changes) {
    view_.expect_moves(changes);
    ++moves_under_way_;
    link_.change(
        std::vector{api::ArrangeSeats{changes}}, this, [this](api::Done) { --moves_under_way_; },
        [this](const Failure& failure) {
            --moves_under_way_;
            view_.forget_moves();
            view_.show_lab(link_.lab(), link_.courses());
            emit link_.refused(failure.what());
        });
}

std::optional<std::string> RoomActions::selected_room() const {
    const PcSet pcs = view_.selected_pcs();
    const auto found = std::ranges::find_if(
        view_.desks(), [&](const Desk& desk) { return desk.seat && pcs.contains(desk.id); });
    return found == view_.desks().end() ? std::nullopt : std::optional(found->seat->room);
}

void RoomActions::lay_out_rows() {
    PcSet pcs = view_.selected_pcs();
    const bool selected = !pcs.empty();
    for (const Desk& desk : view_.desks()) {
        if (!selected && !desk.seat) {
            pcs.insert(desk.id);
        }
    }
    if (pcs.empty()) {
        emit link_.refused(
            tr("Select the PCs to put in rows first. A click on a room’s name selects all of it."));
        return;
    }
    const RowPattern usual = usual_pattern(view_.desks(), pcs.size());
    auto* dialog = new Dialog(tr("Put PCs in rows"), "rows_dialog", &view_);
    QStringList rooms;
    std::ranges::transform(rooms_of(view_.desks()), std::back_inserter(rooms), text);
    const QLineEdit* room =
        dialog->add_text_or_choice(tr("Room (type a name for a new one)"), "name", rooms,
                                   text(selected_room().value_or(view_.room().value_or(usual.room))));
    QHBoxLayout* row = dialog->add_row();
    const QSpinBox* per_row = dialog->add_number(tr("PCs in a row"), "per_row", usual.per_row, 1, 50, row);
    QSpinBox* aisle = dialog->add_number(tr("An aisle after every"), "aisle", usual.aisle_after, 0, 50, row);
    aisle->setSpecialValueText(tr("No aisles"));
    dialog->add_note(
        (selected ? tr("The selected PCs (%1) give up their seats, and go behind any others in that room.")
                  : tr("The PCs without a seat (%1) go behind any others in that room."))
            .arg(pcs.size()));
    dialog->open_with(tr("Put in rows"), [this, dialog, room, per_row, aisle, pcs] {
        const RowPattern pattern{typed(*room), per_row->value(), aisle->value()};
        dialog->submit(link_, api::ArrangeSeats{lay_out(view_.desks(), pcs, pattern)});
    });
}

void RoomActions::rename_room() {
    const std::string room = selected_room().value();
    auto* dialog = new Dialog(tr("Rename %1").arg(text(room)), "room_dialog", &view_);
    const QLineEdit* field = dialog->add_text(tr("Name"), "name", text(room));
    dialog->open_with(tr("Rename"), [this, dialog, field, room] {
        const std::string name = typed(*field);
        if (name != room && std::ranges::count(rooms_of(view_.desks()), name) > 0) {
            dialog->show_error(tr("There is already a room of this name. Choose another."));
            return;
        }
        api::ArrangeSeats request;
        for (const Desk& desk : view_.desks()) {
            if (desk.seat && desk.seat->room == room) {
                request.seats.push_back({desk.id, Seat{name, desk.seat->row, desk.seat->column}});
            }
        }
        dialog->submit(link_, request);
    });
}

void RoomActions::take_off_map() {
    SeatChanges changes;
    for (const MachineId pc : view_.selected_pcs()) {
        changes.push_back({pc, std::nullopt});
    }
    if (changes.size() == 1) {
        move(changes);
        return;
    }
    Dialog::confirm(&view_, tr("Take %1 PCs off the map?").arg(changes.size()),
                    tr("Their seats are forgotten. They stay in the lab, with their assignments."),
                    tr("Take off"),
                    [this, changes](Dialog& dialog) { dialog.submit(link_, api::ArrangeSeats{changes}); });
}

} // namespace warproom::desktop
