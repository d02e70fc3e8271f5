#pragma once

#include "app/desktop/models/record_model.hpp"
#include "app/desktop/widgets/parts.hpp"

class QMenu;
class QStackedLayout;

namespace warproom::desktop {

class RecordTable;

/// A card that holds a table, the buttons that act on its selected rows, and what to show while it is empty.
class TableCard : public Card {
    Q_DECLARE_TR_FUNCTIONS(TableCard)

public:
    using Ids = std::vector<qlonglong>;
    /// How many rows an action needs to be selected.
    enum class Needs { one, some };

    /// It is sorted by its first column.
    TableCard(const QString& title, const char* name, std::vector<RecordModel::Heading> headings,
              std::initializer_list<int> stretching, EmptyState* empty);

    RecordTable& table() { return *table_; }
    void set_rows(std::vector<RecordModel::Row> rows);
    void select(const Ids& ids);
    Ids selected() const;
    void on_selection(const std::function<void()>& notice);

    /// These go into the header, from left to right.
    void add_filter();
    /// It is in the rows' context menu too. A double click or Enter does the `usual` one.
    QPushButton* add_action(const QString& words, const char* name, Needs needs,
                            const std::function<void(const Ids&)>& act, bool usual = false);

private:
    void enable_actions();

    RecordModel* model_;
    RecordTable* table_;
    QStackedLayout* stack_;
    QMenu* menu_;
    std::vector<std::tuple<Needs, QPushButton*, QAction*>> actions_;
};

} // namespace warproom::desktop
