#include "app/desktop/room/room_view.hpp"

#include "app/desktop/room/seat_map.hpp"
#include "app/desktop/widgets/record_table.hpp"

#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QStackedLayout>

namespace warproom::desktop {
namespace {

PcSet to_pcs(const std::vector<qlonglong>& ids) {
    PcSet pcs;
    for (const qlonglong id : ids) {
        pcs.insert(MachineId{id});
    }
    return pcs;
}

} // namespace

RoomView::RoomView(Role role)
    : Card(role == Role::student ? tr("Lab PCs") : QString()), instructs_(role != Role::student),
      pcs_(new PcModel(this)),
      runs_(new RecordModel(
          {{tr("State")}, {tr("Person")}, {tr("PC")}, {tr("Program")}, {tr("Where")}, {tr("For"), true}},
          this)),
      map_(new SeatMap), table_(new RecordTable(*pcs_, "pcs", {PcModel::detail})),
      run_table_(new RecordTable(*runs_, "live_runs", {3})), views_(new QStackedLayout(content_)),
      run_stack_(new QStackedLayout(new QWidget)),
      no_pcs_(new EmptyState("pc", tr("No lab PCs yet"),
                             role == Role::admin ? tr("“Add lab PCs” gives the command that enrols one.")
                                                 : tr("They appear here once an admin has enrolled them."))),
      rooms_(new QComboBox(this)), filter_(table_->make_filter()) {
    setObjectName("room");
    body().setSpacing(space::small);
    table_->setAccessibleName(tr("Lab PCs"));
    table_->sortByColumn(PcModel::name, Qt::AscendingOrder);
    table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 22);
    // The hub keeps these from a student, and "Nobody" or "Not assigned" would be untrue.
    table_->setColumnHidden(PcModel::seated, !instructs_);
    table_->setColumnHidden(PcModel::assigned, !instructs_);
    run_table_->setAccessibleName(tr("Runs in progress"));
    run_table_->sortByColumn(0, Qt::AscendingOrder);
    run_stack_->addWidget(new EmptyState("terminal", tr("Nothing is running or waiting"),
                                         tr("Runs appear here from any machine, lab PC or not.")));
    run_stack_->addWidget(run_table_);
    add_controls(run_stack_->parentWidget());
    connect_views();
    setFocusProxy(table_);
    views_->setCurrentIndex(table_view);
}

void RoomView::add_controls(QWidget* runs) {
    auto* views = new Switch("segment", *views_);
    views->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    views->add(tr("Map"), "show_map", map_);
    views->add(tr("Table"), "show_table", table_);
    views->add(tr("Runs"), "show_runs", runs);
    rooms_->setObjectName("rooms");
    rooms_->setAccessibleName(tr("Room"));
    rooms_->setFixedWidth(140);
    summary_->setObjectName("selection");
    header().addWidget(views);
    header().addStretch();
    header().addWidget(rooms_);
    header().addWidget(filter_);
    header().addWidget(arrange_);
    header().addStrut(34);
    views->setVisible(instructs_);
    body().addWidget(no_pcs_, 1);
    body().addWidget(content_, 1);

    auto* foot = make_row(space::small);
    foot->addWidget(summary_, 1);
    foot->addWidget(first_arrangement_);
    foot->addWidget(usual_actions_->parentWidget());
    foot->addWidget(arranging_actions_->parentWidget());
    body().addLayout(foot);
}

void RoomView::connect_views() {
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        map_->set_selection(to_pcs(table_->selected_ids()));
        show_controls();
    });
    connect(map_, &SeatMap::selection_changed, this, [this] {
        std::vector<qlonglong> ids;
        std::ranges::transform(map_->selection(), std::back_inserter(ids), number<MachineId>);
        table_->select_ids(ids);
    });
    connect(run_table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &RoomView::show_controls);
    connect(filter_, &QLineEdit::textChanged, this, &RoomView::show_matches);
    connect(rooms_, &QComboBox::activated, this, &RoomView::show_desks);
    connect(views_, &QStackedLayout::currentChanged, this, [this](int view) {
        setFocusProxy(view == map_view ? static_cast<QWidget*>(map_) : table_);
        set_arranging(false);
    });
    if (!instructs_) {
        return;
    }
    connect(arrange_, &QPushButton::clicked, this, [this] {
        set_arranging(!arranging_);
        map_->setFocus();
    });
    connect(first_arrangement_, &QPushButton::clicked, this, [this] {
        PcSet all;
        std::ranges::transform(desks_, std::inserter(all, all.end()), &Desk::id);
        emit moved(lay_out(desks_, all, usual_pattern(desks_, all.size())));
    });
    connect(map_, &SeatMap::moved, this, &RoomView::moved);
    connect(map_, &SeatMap::menu_wanted, this, &RoomView::menu_wanted);
    connect(map_, &SeatMap::dropped, this, &RoomView::drop);
    connect(pcs_, &PcModel::dropped, this, &RoomView::drop);
    table_->setDragDropMode(QAbstractItemView::DropOnly);
    offer_menu(*table_);
    offer_menu(*run_table_);
}

void RoomView::offer_menu(RecordTable& table) {
    table.setContextMenuPolicy(Qt::CustomContextMenu);
    connect(&table, &QWidget::customContextMenuRequested, this,
            [this, &table](const QPoint& at) { emit menu_wanted(table.viewport()->mapToGlobal(at)); });
    connect(&table, &QAbstractItemView::activated, this, [this, &table](const QModelIndex& index) {
        if (!table.selectionModel()->isSelected(index)) {
            table.selectRow(index.row());
        }
        emit menu_wanted(table.viewport()->mapToGlobal(table.visualRect(index).bottomLeft()));
    });
}

void RoomView::drop(qlonglong id, const Grant& grant) {
    const MachineId pc{id};
    const PcSet selected = selected_pcs();
    emit dropped(selected.contains(pc) ? selected : PcSet{pc}, grant);
}

void RoomView::show_lab(const api::Lab& lab, const std::vector<Course>& courses) {
    desks_ = make_desks(lab, courses);
    show_runs(lab);
    expect_moves({});
    if (!std::exchange(view_chosen_, true) && instructs_ && !room_names_.empty()) {
        views_->setCurrentIndex(map_view);
    }
}

void RoomView::expect_moves(const SeatChanges& changes) {
    for (const auto& [pc, seat] : changes) {
        expected_[pc] = seat;
    }
    for (Desk& desk : desks_) {
        if (const auto found = expected_.find(desk.id); found != expected_.end()) {
            desk.seat = found->second;
        }
    }
    show_rooms();
    show_desks();
}

void RoomView::show_rooms() {
    const std::optional<std::string> chosen = room();
    if (const auto names = rooms_of(desks_); names != std::exchange(room_names_, names)) {
        rooms_->clear();
        rooms_->addItem(tr("All rooms"));
        for (const std::string& name : names) {
            rooms_->addItem(text(name));
            if (name == chosen && names.size() > 1) {
                rooms_->setCurrentIndex(rooms_->count() - 1);
            }
        }
    }
}

std::optional<std::string> RoomView::room() const {
    const int index = rooms_->currentIndex();
    return index > 0 ? std::optional(room_names_.at(index - 1)) : std::nullopt;
}

void RoomView::show_desks() {
    std::vector<Desk> shown = desks_;
    if (const auto only = room()) {
        std::erase_if(shown,
                      [&](const Desk& desk) { return desk.seat ? desk.seat->room != only : !arranging_; });
    }
    pcs_->set_desks(shown);
    map_->set_desks(std::move(shown));
    show_matches();
}

void RoomView::show_matches() {
    map_->set_matching(to_pcs(table_->shown_ids()));
    map_->set_selection(to_pcs(table_->selected_ids()));
    show_controls();
}

void RoomView::show_runs(const api::Lab& lab) {
    std::vector<RecordModel::Row> rows;
    const auto add = [&](const auto& run, const Status& status, int order, const QString& where,
                         Timestamp since) {
        RecordModel::Cell state = RecordModel::badge_cell(status);
        state.sort_key = order;
        rows.push_back({number(run.id),
                        {state,
                         {text(run.person)},
                         RecordModel::optional_cell(run.machine, Wording::unknown()),
                         {text(run.program)},
                         {where},
                         {Wording::span(lab.now - since), -since}}});
    };
    for (const Run& run : lab.running) {
        add(run, {tr("Running"), "play", Tone::accent}, 0, text(run.device.value_or("")), run.started);
    }
    for (const QueuedRun& run : lab.queue) {
        add(run, {tr("Queued"), "clock", Tone::warning}, run.place, Wording::wait(run), run.since);
    }
    run_stack_->setCurrentIndex(rows.empty() ? 0 : 1);
    runs_->set_rows(std::move(rows));
}

void RoomView::show_pc(MachineId pc) {
    filter_->clear();
    if (const Desk* desk = find_by_id(desks_, pc);
        desk != nullptr && room() && (!desk->seat || desk->seat->room != room())) {
        rooms_->setCurrentIndex(0);
        show_desks();
    }
    if (views_->currentIndex() == runs_view) {
        views_->setCurrentIndex(map_view);
    }
    table_->select_ids({number(pc)});
    map_->reveal(pc);
}

void RoomView::set_arranging(bool arranging) {
    arranging_ = arranging;
    map_->set_arranging(arranging);
    show_desks();
}

PcSet RoomView::selected_pcs() const {
    return views_->currentIndex() == runs_view ? PcSet{} : map_->selection();
}

std::vector<RunId> RoomView::selected_runs() const {
    std::vector<RunId> runs;
    if (views_->currentIndex() == runs_view) {
        for (const qlonglong id : run_table_->selected_ids()) {
            runs.push_back(RunId{id});
        }
    }
    for (const Desk& desk : desks_) {
        if (views_->currentIndex() != runs_view && map_->selection().contains(desk.id)) {
            runs.insert(runs.end(), desk.runs.begin(), desk.runs.end());
        }
    }
    return runs;
}

void RoomView::show_controls() {
    const int view = views_->currentIndex();
    const bool has_pcs = view != runs_view && !desks_.empty();
    const bool unarranged = has_pcs && view == map_view && room_names_.empty();
    no_pcs_->setVisible(view != runs_view && !has_pcs);
    content_->setVisible(no_pcs_->isHidden());
    rooms_->setVisible(has_pcs && room_names_.size() > 1);
    filter_->setVisible(has_pcs);
    arrange_->setVisible(has_pcs && view == map_view);
    arrange_->setText(arranging_ ? tr("Done") : tr("Arrange"));
    first_arrangement_->setVisible(unarranged);
    usual_actions_->parentWidget()->setVisible(instructs_ && content_->isVisibleTo(this) && !arranging_);
    arranging_actions_->parentWidget()->setVisible(arranging_);
    summary_->setVisible(instructs_ && no_pcs_->isHidden());

    const PcSet pcs = selected_pcs();
    if (const Desk* only = pcs.size() == 1 && !arranging_ ? find_by_id(desks_, *pcs.begin()) : nullptr) {
        summary_->setText(only->description().replace('\n', "  ·  "));
    } else if (arranging_) {
        summary_->setText(tr("Drag PCs, or use Ctrl and the arrows. Gaps are aisles."));
    } else if (view == runs_view) {
        summary_->setText(tr("Runs in progress: %1").arg(runs_->rowCount()));
    } else if (!pcs.empty()) {
        summary_->setText(tr("%1 PCs selected").arg(pcs.size()));
    } else {
        summary_->setText(unarranged ? tr("No PC has a seat yet.") : tr("Drag a device or a pool onto a PC"));
    }
    emit selection_changed();
}

} // namespace warproom::desktop
