#pragma once

#include "app/desktop/wording.hpp"

#include <QAbstractTableModel>

namespace warproom::desktop {

/// A table of the hub's records, one a row. New contents are merged by id rather than reset, so that the
/// selection and the scroll position outlast a live update.
class RecordModel : public QAbstractTableModel {
public:
    static constexpr int sort_role = Qt::UserRole;
    static constexpr int id_role = Qt::UserRole + 1;     ///< a qlonglong, the same in every column
    static constexpr int status_role = Qt::UserRole + 2; ///< a Status, for a cell shown as a badge
    static constexpr int faint_role = Qt::UserRole + 3;  ///< true for a cell that says "none"
    static constexpr int filter_role = Qt::UserRole + 4;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

    struct Heading {
        QString title;
        bool numeric = false;
    };
    struct Cell {
        QString text;
        QVariant sort_key; ///< the text, if left empty
        QString icon;
        std::optional<Tone> badge;
        bool faint = false;
        QString tooltip;  ///< the text, if left empty
        QString keywords; ///< what a filter searches, if not the text

        bool operator==(const Cell&) const = default;
    };
    struct Row {
        qlonglong id = 0;
        std::vector<Cell> cells;
    };

    RecordModel(std::vector<Heading> headings, QObject* parent);

    void set_rows(std::vector<Row> rows);
    static Cell badge_cell(const Status& status, const QString& tooltip = {});
    static Cell optional_cell(const std::optional<std::string>& value, const QString& when_empty);
    static Cell number_cell(std::int64_t count);
    static Cell moment_cell(Timestamp time);

private:
    QVariant alignment(int column) const;

    std::vector<Heading> headings_;
    std::vector<Row> rows_;
};

} // namespace warproom::desktop
