#include "app/desktop/widgets/table_card.hpp"

#include "app/desktop/widgets/record_table.hpp"

#include <QLineEdit>
#include <QMenu>
#include <QStackedLayout>

namespace warproom::desktop {

TableCard::TableCard(const QString& title, const char* name, std::vector<RecordModel::Heading> headings,
                     std::initializer_list<int> stretching, EmptyState* empty)
    : Card(title), model_(new RecordModel(std::move(headings), this)),
      table_(new RecordTable(*model_, name, stretching)), stack_(new QStackedLayout), menu_(new QMenu(this)) {
    body().setSpacing(space::small);
    header().addStrut(34);
    body().addLayout(stack_, 1);
    stack_->addWidget(empty);
    stack_->addWidget(table_);
    setFocusProxy(table_);
    table_->setAccessibleName(title);
    table_->sortByColumn(0, Qt::AscendingOrder);
    table_->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(table_, &QWidget::customContextMenuRequested, this, [this](const QPoint& at) {
        if (!menu_->isEmpty()) {
            menu_->popup(table_->viewport()->mapToGlobal(at));
        }
    });
    on_selection([this] { enable_actions(); });
}

void TableCard::set_rows(std::vector<RecordModel::Row> rows) {
    stack_->setCurrentIndex(rows.empty() ? 0 : 1);
    model_->set_rows(std::move(rows));
    enable_actions();
}

void TableCard::select(const Ids& ids) {
    table_->select_ids(ids);
}

TableCard::Ids TableCard::selected() const {
    return table_->selected_ids();
}

void TableCard::on_selection(const std::function<void()>& notice) {
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, notice);
}

void TableCard::add_filter() {
    header().addWidget(table_->make_filter());
}

QPushButton* TableCard::add_action(const QString& words, const char* name, Needs needs,
                                   const std::function<void(const Ids&)>& act, bool usual) {
    QPushButton* button = make_button(words, name, "quiet");
    header().addWidget(button);
    connect(button, &QPushButton::clicked, this, [this, act] { act(selected()); });
    actions_.emplace_back(needs, button, menu_->addAction(words, button, &QPushButton::click));
    if (usual) {
        connect(table_, &QAbstractItemView::activated, button, &QPushButton::click);
    }
    enable_actions();
    return button;
}

void TableCard::enable_actions() {
    const std::size_t count = selected().size();
    for (const auto& [needs, button, entry] : actions_) {
        button->setEnabled(needs == Needs::one ? count == 1 : count > 0);
        entry->setEnabled(button->isEnabled());
    }
}

} // namespace warproom::desktop
