#include "app/desktop/models/record_model.hpp"

#include <map>

namespace warproom::desktop {

RecordModel::RecordModel(std::vector<Heading> headings, QObject* parent)
    : QAbstractTableModel(parent), headings_(std::move(headings)) {}

int RecordModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int RecordModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(headings_.size());
}

QVariant RecordModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const Row& row = rows_.at(index.row());
    const Cell& cell = row.cells.at(index.column());
    switch (role) {
    case Qt::DisplayRole:
        return cell.text;
    case Qt::ToolTipRole:
        return cell.text.isEmpty() ? QString()
                                   : plain_tooltip(cell.tooltip.isEmpty() ? cell.text : cell.tooltip);
    case Qt::DecorationRole:
        return cell.icon.isEmpty() || cell.badge ? QVariant() : themed_icon(cell.icon);
    case Qt::TextAlignmentRole:
        return alignment(index.column());
    case sort_role:
        return cell.sort_key.isValid() ? cell.sort_key : cell.text;
    case id_role:
        return row.id;
    case status_role:
        return cell.badge ? QVariant::fromValue(Status{cell.text, cell.icon, *cell.badge}) : QVariant();
    case faint_role:
        return cell.faint;
    case filter_role:
        return cell.keywords.isEmpty() ? cell.text : cell.keywords;
    default:
        return {};
    }
}

QVariant RecordModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) {
        return {};
    }
    if (role == Qt::TextAlignmentRole) {
        return alignment(section);
    }
    return role == Qt::DisplayRole ? headings_.at(section).title : QVariant();
}

QVariant RecordModel::alignment(int column) const {
    return (Qt::AlignVCenter | (headings_.at(column).numeric ? Qt::AlignRight : Qt::AlignLeft)).toInt();
}

void RecordModel::set_rows(std::vector<Row> rows) {
    std::map<qlonglong, std::vector<Cell>> fresh;
    for (Row& row : rows) {
        fresh.emplace(row.id, std::move(row.cells));
    }
    for (int at = rowCount() - 1; at >= 0; --at) {
        auto match = fresh.extract(rows_.at(at).id);
        if (match.empty()) {
            beginRemoveRows({}, at, at);
            rows_.erase(rows_.begin() + at);
            endRemoveRows();
        } else if (match.mapped() != rows_.at(at).cells) {
            rows_.at(at).cells = std::move(match.mapped());
            emit dataChanged(index(at, 0), index(at, columnCount() - 1));
        }
    }
    if (!fresh.empty()) {
        beginInsertRows({}, rowCount(), rowCount() + static_cast<int>(fresh.size()) - 1);
        for (auto& [id, cells] : fresh) {
            rows_.push_back({id, std::move(cells)});
        }
        endInsertRows();
    }
}

RecordModel::Cell RecordModel::badge_cell(const Status& status, const QString& tooltip) {
    return {.text = status.text, .icon = status.icon, .badge = status.tone, .tooltip = tooltip};
}

RecordModel::Cell RecordModel::optional_cell(const std::optional<std::string>& value,
                                             const QString& when_empty) {
    return {.text = value ? text(*value) : when_empty, .faint = !value};
}

RecordModel::Cell RecordModel::number_cell(std::int64_t count) {
    return {QString::number(count), static_cast<qlonglong>(count)};
}

RecordModel::Cell RecordModel::moment_cell(Timestamp time) {
    return {Wording::moment(time), time};
}

} // namespace warproom::desktop
