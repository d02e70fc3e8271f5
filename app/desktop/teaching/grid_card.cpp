#include "app/desktop/teaching/grid_card.hpp"

#include "app/desktop/study/coursework_wording.hpp"
#include "app/desktop/widgets/record_table.hpp"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

namespace warproom::desktop {
namespace {

using Words = CourseworkWording;
using Cell = RecordModel::Cell;

constexpr int test_width = 38;
constexpr std::size_t most_tests_in_view = 9; ///< beside a name, on a small screen

/// A verdict's icon on a tile: filled for a marked attempt, and only outlined for a student's own check.
class VerdictPainter : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->fillRect(option.rect, colours().accent_soft);
        }
        painter->fillRect(option.rect.adjusted(0, option.rect.height() - 1, 0, 0), colours().border);
        const QVariant value = index.data(RecordModel::status_role);
        const QPoint middle = option.rect.center();
        if (!value.isValid()) {
            painter->fillRect(middle.x() - 1, middle.y() - 1, 3, 3, colours().border);
            return;
        }
        const auto status = value.value<Status>();
        const bool is_check = index.data(RecordModel::faint_role).toBool();
        QColor wash = colour(status.tone);
        wash.setAlpha(is_check ? 150 : 44);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(is_check ? QPen(wash, 1, Qt::DashLine) : QPen(Qt::NoPen));
        painter->setBrush(is_check ? QBrush() : QBrush(wash));
        painter->drawRoundedRect(QRectF(middle.x() - 13.5, middle.y() - 11.5, 28, 23), 5, 5);
        themed_icon(status.icon, status.tone).paint(painter, {middle.x() - 6, middle.y() - 7, 14, 14});
        painter->restore();
    }
};

std::vector<RecordModel::Heading> headings_for(std::size_t tests) {
    std::vector<RecordModel::Heading> headings{{GridCard::tr("Student")},
                                               {GridCard::tr("Section")},
                                               {GridCard::tr("State")},
                                               {GridCard::tr("Mark"), true}};
    for (std::size_t test = 1; test <= tests; ++test) {
        headings.push_back({QString::number(test)});
    }
    return headings;
}

Status state_of(const MarkRow& row, bool is_extended) {
    if (row.mark.unmarked > 0) {
        return row.shown && row.shown->delay ? Status{GridCard::tr("Delayed"), "warning", Tone::warning}
                                             : Status{GridCard::tr("Marking"), "clock", Tone::accent};
    }
    if (row.mark.overridden) {
        return {GridCard::tr("Overridden"), "person", Tone::accent};
    }
    if (row.shown) {
        return row.shown->days_late > 0 ? Status{GridCard::tr("Late"), "clock", Tone::warning}
                                        : Status{GridCard::tr("Marked"), "tick", Tone::good};
    }
    if (is_extended) {
        return {GridCard::tr("Extended"), "calendar", Tone::neutral};
    }
    return row.checked ? Status{GridCard::tr("Working"), "play", Tone::neutral}
                       : Status{GridCard::tr("Nothing yet"), "ring", Tone::neutral};
}

QString story_of(const MarkRow& row, const api::Lab& lab, bool is_extended) {
    QStringList lines{GridCard::tr("Attempts: %1").arg(row.mark.attempts)};
    if (row.shown && row.shown->days_late > 0) {
        lines << Words::lateness(*row.shown);
    }
    if (row.shown && row.shown->delay) {
        lines << text(*row.shown->delay);
    }
    if (row.checked) {
        lines << GridCard::tr("Last check: %1").arg(Wording::moment(*row.checked));
    }
    if (is_extended && row.due) {
        lines << GridCard::tr("Extended to %1").arg(Words::time(lab, *row.due));
    }
    if (row.mark.overridden) {
        lines << text(row.mark.overridden->by + ": " + row.mark.overridden->comment);
    }
    return lines.join('\n');
}

Cell verdict_cell(const TestSummary& test, std::optional<Verdict> verdict, bool is_check) {
    if (!verdict) {
        return {.sort_key = -1};
    }
    const Status status = Words::verdict(*verdict);
    Cell cell = RecordModel::badge_cell(
        status, (is_check ? GridCard::tr("%1: %2, in their own check") : GridCard::tr("%1: %2"))
                    .arg(text(test.name), status.text));
    cell.sort_key = static_cast<int>(*verdict);
    cell.faint = is_check;
    return cell;
}

} // namespace

GridCard::GridCard(std::size_t tests)
    : TableCard(tr("Students"), "grid", headings_for(tests), {},
                new EmptyState("person", tr("No students"),
                               tr("Those of the sections that it goes to appear here."))) {
    // Set widths, as measuring hundreds of rows at every change would make the grid stutter.
    QHeaderView& header = *table().horizontalHeader();
    header.setMinimumSectionSize(test_width);
    header.setSectionResizeMode(QHeaderView::Interactive);
    for (const auto& [column, width] : {std::pair{student, 150}, {section, 72}, {state, 124}, {mark, 84}}) {
        header.resizeSection(column, width);
    }
    if (tests <= most_tests_in_view) {
        header.setSectionResizeMode(student, QHeaderView::Stretch);
    }
    auto* painter = new VerdictPainter(this);
    for (int column = first_test; column < header.count(); ++column) {
        header.resizeSection(column, test_width);
        table().setItemDelegateForColumn(column, painter);
    }
}

void GridCard::show_grid(const api::Grid& grid, const api::Lab& lab) {
    const std::vector<TestSummary>& tests = grid.release.tests;
    std::vector<RecordModel::Row> rows;
    for (const MarkRow& row : grid.rows) {
        const bool is_extended =
            std::ranges::count(grid.release.extensions, row.person.id, &Extension::person) > 0;
        const QString person = Wording::person(row.person);
        std::vector<Cell> cells{
            {.text = text(row.person.name.empty() ? row.person.login : row.person.name),
             .tooltip = person,
             .keywords = person},
            RecordModel::optional_cell(row.section, Wording::unknown()),
            RecordModel::badge_cell(state_of(row, is_extended), story_of(row, lab, is_extended)),
            {.text = Words::mark(row.mark),
             .sort_key = row.mark.points.value_or(-1),
             .faint = !row.mark.points}};
        for (std::size_t test = 0; test < tests.size(); ++test) {
            cells.push_back(verdict_cell(tests[test],
                                         test < row.verdicts.size() ? row.verdicts[test] : std::nullopt,
                                         row.checked.has_value()));
        }
        rows.push_back({number(row.person.id), std::move(cells)});
    }
    set_rows(std::move(rows));
}

} // namespace warproom::desktop
