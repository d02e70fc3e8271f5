#include "app/desktop/widgets/record_table.hpp"

#include "app/desktop/widgets/indicators.hpp"

#include <QDragMoveEvent>
#include <QHeaderView>
#include <QLineEdit>
#include <QPainter>
#include <QSortFilterProxyModel>
#include <QStyledItemDelegate>

namespace warproom::desktop {
namespace {

constexpr int cell_padding = 10;

class NaturalOrder : public QSortFilterProxyModel {
public:
    explicit NaturalOrder(QObject* parent) : QSortFilterProxyModel(parent) {
        setSortRole(RecordModel::sort_role);
        setFilterRole(RecordModel::filter_role);
        setFilterKeyColumn(-1);
        setFilterCaseSensitivity(Qt::CaseInsensitive);
    }

    // The style's own arrow sits far from its title, and takes room in every column.
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        QVariant title = QSortFilterProxyModel::headerData(section, orientation, role);
        if (role == Qt::DisplayRole && orientation == Qt::Horizontal && section == sortColumn()) {
            title = title.toString() + (sortOrder() == Qt::AscendingOrder ? " ↑" : " ↓");
        }
        return title;
    }

protected:
    bool lessThan(const QModelIndex& left, const QModelIndex& right) const override {
        const QVariant key = left.data(sortRole());
        return key.typeId() == QMetaType::QString
                   ? comes_before(key.toString(), right.data(sortRole()).toString())
                   : QSortFilterProxyModel::lessThan(left, right);
    }
};

class CellPainter : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        if (const QVariant status = index.data(RecordModel::status_role); status.isValid()) {
            paint_badge(*painter, option.rect.adjusted(cell_padding, 0, 0, -1), status.value<Status>());
        }
    }

    // Every live update measures the columns again, and shaping their text would be most of its cost.
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const QVariant status = index.data(RecordModel::status_role);
        const char kind = status.isValid() ? 'b' : index.data(Qt::DecorationRole).isValid() ? 'i' : 't';
        if (sizes_.size() > most_sizes || option.font != font_) {
            sizes_.clear();
            font_ = option.font;
        }
        QSize& size = sizes_[kind + index.data().toString()];
        if (!size.isValid()) {
            size = status.isValid() ? badge_size(status.value<Status>()) + QSize(2 * cell_padding, 0)
                                    : QStyledItemDelegate::sizeHint(option, index);
        }
        return size;
    }

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        option->state &= ~(QStyle::State_HasFocus | QStyle::State_MouseOver);
        if (index.data(RecordModel::status_role).isValid()) {
            option->text.clear();
        }
        if (index.data(RecordModel::faint_role).toBool()) {
            option->palette.setColor(QPalette::Text, colours().muted);
        }
    }

private:
    static constexpr qsizetype most_sizes = 5000;

    mutable QHash<QString, QSize> sizes_;
    mutable QFont font_;
};

} // namespace

RecordTable::RecordTable(RecordModel& records, const char* name, std::initializer_list<int> stretching) {
    setObjectName(name);
    auto* sorted = new NaturalOrder(this);
    sorted->setSourceModel(&records);
    QTableView::setModel(sorted);
    setItemDelegate(new CellPainter(this));
    setSelectionBehavior(SelectRows);
    setSortingEnabled(true);
    setTabKeyNavigation(false);
    setShowGrid(false);
    setWordWrap(false);
    setIconSize({18, 18});
    setDropIndicatorShown(false);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 18);

    QHeaderView& header = *horizontalHeader();
    header.setHighlightSections(false);
    header.setSortIndicatorShown(false);
    header.setMinimumSectionSize(60);
    header.setMaximumSectionSize(200);
    header.setResizeContentsPrecision(50);
    header.setSectionResizeMode(QHeaderView::ResizeToContents);
    for (const int column : stretching) {
        header.setSectionResizeMode(column, QHeaderView::Stretch);
    }
}

std::vector<qlonglong> RecordTable::selected_ids() const {
    std::vector<qlonglong> ids;
    // Unlike selectedRows(), this does not search the whole selection for every row.
    for (const QItemSelectionRange& range : selectionModel()->selection()) {
        for (int row = range.top(); range.left() == 0 && row <= range.bottom(); ++row) {
            ids.push_back(model()->index(row, 0).data(RecordModel::id_role).toLongLong());
        }
    }
    return ids;
}

void RecordTable::select_ids(const std::vector<qlonglong>& ids) {
    const QSet<qlonglong> wanted(ids.begin(), ids.end());
    const std::vector<qlonglong> shown = shown_ids();
    // Neighbours make one range, as Qt's selections are slow with hundreds of them.
    QItemSelection selection;
    const int count = static_cast<int>(shown.size());
    for (int first = 0, end = 0; first < count; first = end + 1) {
        for (end = first; end < count && wanted.contains(shown[end]);) {
            ++end;
        }
        if (end > first) {
            selection.select(model()->index(first, 0), model()->index(end - 1, model()->columnCount() - 1));
        }
    }
    selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
    if (!selection.isEmpty()) {
        selectionModel()->setCurrentIndex(selection.front().topLeft(), QItemSelectionModel::NoUpdate);
    }
}

std::vector<qlonglong> RecordTable::shown_ids() const {
    std::vector<qlonglong> ids(model()->rowCount());
    for (int row = 0; qlonglong & id : ids) {
        id = model()->index(row++, 0).data(RecordModel::id_role).toLongLong();
    }
    return ids;
}

void RecordTable::fit_rows(int rows) {
    setProperty("look", "framed");
    setFixedHeight((rows + 1) * verticalHeader()->defaultSectionSize());
}

QLineEdit* RecordTable::make_filter() {
    auto* field = new QLineEdit;
    field->setObjectName(objectName() + "_filter");
    field->setAccessibleName(tr("Filter"));
    field->setPlaceholderText(tr("Filter"));
    field->addAction(themed_icon("search"), QLineEdit::LeadingPosition);
    field->setProperty("look", "filter");
    field->setFixedWidth(150);
    connect(field, &QLineEdit::textChanged, this, [this](const QString& words) {
        static_cast<QSortFilterProxyModel*>(model())->setFilterFixedString(words.trimmed());
    });
    return field;
}

// The whole of a row is the target: a drop between two rows would mean nothing.
void RecordTable::dragMoveEvent(QDragMoveEvent* event) {
    QTableView::dragMoveEvent(event); // scrolls near the edges
    const QModelIndex target = indexAt(event->position().toPoint());
    event->setAccepted(model()->canDropMimeData(event->mimeData(), event->dropAction(), -1, -1, target));
    aim_at(event->isAccepted() ? target.row() : -1);
}

void RecordTable::dragLeaveEvent(QDragLeaveEvent* event) {
    QTableView::dragLeaveEvent(event);
    aim_at(-1);
}

void RecordTable::dropEvent(QDropEvent* event) {
    const QModelIndex target = indexAt(event->position().toPoint());
    event->setAccepted(model()->dropMimeData(event->mimeData(), event->dropAction(), -1, -1, target));
    stopAutoScroll();
    setState(NoState);
    aim_at(-1);
}

void RecordTable::aim_at(int row) {
    drop_row_ = row;
    viewport()->update();
}

void RecordTable::focusInEvent(QFocusEvent* event) {
    QTableView::focusInEvent(event);
    came_by_keyboard_ = event->reason() == Qt::TabFocusReason || event->reason() == Qt::BacktabFocusReason;
    viewport()->update();
}

void RecordTable::focusOutEvent(QFocusEvent* event) {
    QTableView::focusOutEvent(event);
    came_by_keyboard_ = false;
    viewport()->update();
}

void RecordTable::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTableView::currentChanged(current, previous);
    viewport()->update();
}

void RecordTable::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    QPainter painter(viewport());
    painter.setRenderHint(QPainter::Antialiasing);
    const auto outline = [&](int row, double thickness) {
        painter.setPen(QPen(colours().accent, thickness));
        const QRectF whole(0, rowViewportPosition(row), viewport()->width(), rowHeight(row));
        painter.drawRoundedRect(whole.adjusted(1, 1, -1, -1.5), 5, 5);
    };
    if (drop_row_ >= 0 && selectionModel()->isRowSelected(drop_row_)) {
        for (const QModelIndex& row : selectionModel()->selectedRows()) {
            outline(row.row(), 2);
        }
    } else if (drop_row_ >= 0) {
        outline(drop_row_, 2);
    } else if (came_by_keyboard_ && currentIndex().isValid()) {
        outline(currentIndex().row(), 1);
    }
}

} // namespace warproom::desktop
