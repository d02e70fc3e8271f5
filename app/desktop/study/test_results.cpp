#include "app/desktop/study/test_results.hpp"

#include "app/desktop/source/code_view.hpp"
#include "app/desktop/study/coursework_wording.hpp"
#include "app/desktop/widgets/parts.hpp"
#include "app/desktop/widgets/record_table.hpp"

#include <QHeaderView>
#include <QPainter>

namespace warproom::desktop {
namespace {

constexpr int most_rows_in_view = 6;

bool is_failure(const ShownTest& test) {
    return !test.pending && test.result.verdict != Verdict::passed && test.result.verdict != Verdict::skipped;
}

} // namespace

/// The two lines, shifted so that the words that differ stand one above the other, each in a box.
class TestResults::DifferenceView : public QWidget {
public:
    DifferenceView() {
        setObjectName("difference");
        setFixedHeight(2 * row_height + 2 * space::tight);
    }

    void show_difference(const std::optional<Difference>& difference) {
        setVisible(difference.has_value());
        difference_ = difference.value_or(Difference{});
        setAccessibleName(TestResults::tr("Expected: %1\nActual: %2")
                              .arg(text(difference_.expected.text), text(difference_.actual.text)));
        setToolTip(plain_tooltip(accessibleName()));
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(colours().border);
        painter.setBrush(colours().sunken);
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8);
        const QFontMetrics metrics(code_font(9.5));
        const int lead = std::max(metrics.horizontalAdvance(before(difference_.expected)),
                                  metrics.horizontalAdvance(before(difference_.actual)));
        const int word_x = caption_width + std::min(lead, (width() - caption_width) / 2);
        paint_row(painter, 0, word_x, TestResults::tr("Expected"), difference_.expected, Tone::good);
        paint_row(painter, 1, word_x, TestResults::tr("Actual"), difference_.actual, Tone::bad);
    }

private:
    static constexpr int row_height = 27;
    static constexpr int caption_width = 84;

    static QString before(const OutputPlace& place) { return text(place.text.substr(0, place.offset)); }

    void paint_row(QPainter& painter, int row, int word_x, const QString& caption, const OutputPlace& place,
                   Tone tone) const {
        const int top = space::tight + row * row_height;
        const auto write = [&](int from, int to, Qt::Alignment side, const QString& words,
                               const QColor& ink) {
            painter.setPen(ink);
            painter.drawText(QRect(from, top, to - from, row_height),
                             static_cast<int>(side | Qt::AlignVCenter), words);
        };
        painter.setFont(small_font());
        write(space::medium, caption_width, Qt::AlignLeft, caption, colours().muted);
        painter.setFont(code_font(9.5));
        const QFontMetrics metrics = painter.fontMetrics();
        const int right = width() - space::medium;
        const QString word =
            metrics.elidedText(place.word.empty() ? TestResults::tr("nothing") : text(place.word),
                               Qt::ElideRight, right - word_x);
        const int word_end = word_x + metrics.horizontalAdvance(word);
        const QString after =
            text(place.text.substr(std::min(place.offset + place.word.size(), place.text.size())));
        QColor wash = colour(tone);
        wash.setAlpha(30);
        painter.setPen(colour(tone));
        painter.setBrush(wash);
        painter.drawRoundedRect(QRectF(word_x - 2.5, top + 3.5, word_end - word_x + 5, row_height - 7), 4, 4);
        write(0, word_x, Qt::AlignRight,
              metrics.elidedText(before(place), Qt::ElideLeft, word_x - caption_width + 2), colours().text);
        write(word_x, width(), Qt::AlignLeft, word, colour(tone));
        write(word_end, width(), Qt::AlignLeft, metrics.elidedText(after, Qt::ElideRight, right - word_end),
              colours().text);
    }

    Difference difference_;
};

TestResults::TestResults()
    : model_(new RecordModel({{tr("Test")}, {tr("Result")}, {tr("Points"), true}}, this)),
      table_(new RecordTable(*model_, "tests", {0})), detail_(make_paragraph({}, "")),
      difference_(new DifferenceView), findings_(new FindingList), errors_(new QPlainTextEdit) {
    table_->setAccessibleName(tr("Tests"));
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->sortByColumn(-1, Qt::AscendingOrder);
    table_->horizontalHeader()->hide();
    table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 14);
    detail_->setObjectName("test_detail");
    errors_->setObjectName("test_errors");
    errors_->setAccessibleName(tr("Messages of this test"));
    errors_->setPlaceholderText(tr("No messages. What a program writes on stderr is shown here."));
    errors_->setReadOnly(true);
    errors_->setTabChangesFocus(true);
    errors_->setMinimumHeight(40);
    auto* column = make_column(space::small, this);
    for (QWidget* part : std::initializer_list<QWidget*>{table_, detail_, difference_, findings_}) {
        column->addWidget(part);
    }
    column->addWidget(errors_, 1);
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &TestResults::show_chosen);
    connect(findings_, &FindingList::chosen, this, &TestResults::finding_chosen);
}

void TestResults::show_tests(std::vector<ShownTest> tests, const QString& compiler_errors) {
    model_->set_rows({});
    tests_ = compiler_errors.isEmpty() ? std::move(tests) : std::vector<ShownTest>{};
    std::vector<RecordModel::Row> rows;
    for (const ShownTest& test : tests_) {
        const Verdict verdict = test.result.verdict;
        const bool counts = !test.pending && verdict != Verdict::skipped && verdict != Verdict::lab_failure;
        rows.push_back({std::ssize(rows),
                        {{test.hidden ? tr("%1 (hidden)").arg(test.name) : test.name},
                         RecordModel::badge_cell(test.pending.value_or(CourseworkWording::verdict(verdict))),
                         {counts ? CourseworkWording::points(is_failure(test) ? 0 : test.worth, test.worth)
                                 : Wording::unknown()}}});
    }
    model_->set_rows(std::move(rows));
    table_->setMaximumHeight(std::min(model_->rowCount(), most_rows_in_view) *
                             table_->verticalHeader()->defaultSectionSize());
    table_->setMinimumHeight(table_->maximumHeight() / 2);
    table_->setVisible(!tests_.empty());
    setFocusProxy(tests_.empty() ? static_cast<QWidget*>(findings_) : table_);
    if (tests_.empty()) {
        detail_->setText(tr("The program did not compile, so no test was run."));
        detail_->setVisible(!compiler_errors.isEmpty());
        difference_->hide();
        show_errors(compiler_errors);
        return;
    }
    const auto interest = [](const ShownTest& test) {
        return is_failure(test) ? 3 : test.pending ? 2 : test.errors.contains(": advice: ") ? 1 : 0;
    };
    table_->select_ids({std::ranges::max_element(tests_, {}, interest) - tests_.begin()});
}

void TestResults::show_output(std::size_t test, const QString& output) {
    if (test < tests_.size()) {
        tests_[test].errors = output;
        if (table_->selected_ids() == std::vector{static_cast<qlonglong>(test)}) {
            errors_->setPlainText(output);
            errors_->moveCursor(QTextCursor::End);
        }
    }
}

void TestResults::show_chosen() {
    for (const qlonglong row : table_->selected_ids()) {
        const ShownTest& test = tests_.at(row);
        detail_->setText(text(test.result.detail));
        detail_->setVisible(!test.result.detail.empty());
        difference_->show_difference(test.result.difference);
        show_errors(test.errors);
        if (test.result.difference && !test.expected.isEmpty()) {
            errors_->appendPlainText(tr("\nExpected output:\n%1\n\nActual output:\n%2")
                                         .arg(test.expected.trimmed(), test.output.trimmed()));
            errors_->moveCursor(QTextCursor::Start);
        }
    }
}

void TestResults::show_errors(const QString& errors) {
    findings_->show_findings(errors);
    errors_->setPlainText(errors.trimmed());
}

} // namespace warproom::desktop
