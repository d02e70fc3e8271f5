#pragma once

#include "app/desktop/models/record_model.hpp"

#include <QTableView>

class QLineEdit;

namespace warproom::desktop {

/// Shows a RecordModel: whole rows, sortable, with badges. Its `model()` is the sorted one.
class RecordTable : public QTableView {
    Q_DECLARE_TR_FUNCTIONS(RecordTable)

public:
    /// The `stretching` columns share the width that the others leave.
    RecordTable(RecordModel& records, const char* name, std::initializer_list<int> stretching);

    std::vector<qlonglong> selected_ids() const;
    void select_ids(const std::vector<qlonglong>& ids);
    /// Those that the filter lets through, in their order.
    std::vector<qlonglong> shown_ids() const;
    /// Makes it as high as this many rows.
    void fit_rows(int rows);
    /// A field that keeps only the rows with its text in a cell.
    QLineEdit* make_filter();

protected:
    void dragMoveEvent(QDragMoveEvent* event) override;
    void dragLeaveEvent(QDragLeaveEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void focusInEvent(QFocusEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void aim_at(int row);

    int drop_row_ = -1;
    bool came_by_keyboard_ = false;
};

} // namespace warproom::desktop
