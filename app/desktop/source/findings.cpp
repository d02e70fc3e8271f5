#include "app/desktop/source/findings.hpp"

#include "app/desktop/wording.hpp"

#include <QRegularExpression>

namespace warproom::desktop {
namespace {

constexpr std::size_t most_findings = 200;
constexpr double most_rows_in_view = 3.5;

Finding::Kind kind_of(const QString& word) {
    using enum Finding::Kind;
    return word == "warning" ? warning : word == "advice" ? advice : word == "note" ? note : error;
}

Status status_of(Finding::Kind kind) {
    switch (kind) {
    case Finding::Kind::error:
        return {FindingList::tr("Error"), "cross", Tone::bad};
    case Finding::Kind::warning:
        return {FindingList::tr("Warning"), "warning", Tone::warning};
    case Finding::Kind::advice:
        return {FindingList::tr("Advice"), "info", Tone::accent};
    case Finding::Kind::note:
        break;
    }
    return {FindingList::tr("Note"), "ring", Tone::neutral};
}

} // namespace

std::vector<Finding> read_findings(const QString& output) {
    static const QRegularExpression compiler(
        R"(^(\S.*?)(?::(\d{1,8})(?::\d+)?|\((\d{1,8})\)): (?:fatal |catastrophic )?(error|warning|advice|note))"
        R"((?: #[\w-]+)?: (.*)$)");
    static const QRegularExpression sanitizer_title(R"(^=+ (\S.*)$)");
    static const QRegularExpression sanitizer_place(R"(^=+ {2,}at .* in (.+):(\d{1,8})$)");
    static const QRegularExpression java_exception(R"(^Exception in thread ".*?" (?:\w+\.)*(\w.*)$)");
    // The JDK's frames name their module before a '/'.
    static const QRegularExpression java_frame(R"(^\s+at (?!warproom\.)[^/(]+\((.+\.java):(\d{1,8})\)$)");
    static const QRegularExpression prose(R"(^ {4}(?!\d* *\|)\S)");

    std::vector<Finding> findings;
    const auto add = [&findings](const Finding& fresh) {
        const bool is_new = std::ranges::none_of(findings, [&](const Finding& old) {
            return old.line == fresh.line && old.file == fresh.file && old.title == fresh.title;
        });
        if (is_new && findings.size() < most_findings) {
            findings.push_back(fresh);
            return true;
        }
        return false;
    };
    QString title;
    QString exception; ///< until the first frame of the program's own
    bool is_explaining = false;
    for (const QString& line : output.split('\n')) {
        if (const auto found = compiler.match(line); found.hasMatch()) {
            const bool is_new = add({kind_of(found.captured(4)), found.captured(1),
                                     (found.captured(2) + found.captured(3)).toInt(), found.captured(5)});
            // nvcc and javac follow with the source, not with prose.
            is_explaining = is_new && !found.hasCaptured(3) && !found.captured(1).endsWith(".java");
        } else if (const auto thrown = java_exception.match(line); thrown.hasMatch()) {
            exception = thrown.captured(1);
        } else if (const auto frame = java_frame.match(line); frame.hasMatch() && !exception.isEmpty()) {
            add({Finding::Kind::error, frame.captured(1), frame.captured(2).toInt(),
                 std::exchange(exception, {})});
        } else if (const auto place = sanitizer_place.match(line); place.hasMatch()) {
            add({Finding::Kind::error, place.captured(1), place.captured(2).toInt(), title});
        } else if (const auto heading = sanitizer_title.match(line); heading.hasMatch()) {
            title = heading.captured(1);
        } else if (!line.startsWith("    ")) {
            is_explaining = false;
        } else if (is_explaining && prose.match(line).hasMatch()) {
            QString& explanation = findings.back().explanation;
            explanation = (explanation + line).simplified();
        }
    }
    return findings;
}

FindingList::FindingList() {
    setObjectName("findings");
    setAccessibleName(tr("Findings; Enter shows the line"));
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollMode(ScrollPerPixel);
    setIconSize({14, 14});
    viewport()->setCursor(Qt::PointingHandCursor);
    hide();
    const auto choose = [this](const QModelIndex& index) { emit chosen(findings_.at(index.row())); };
    connect(this, &QListWidget::clicked, this, choose);
    connect(this, &QListWidget::activated, this, choose);
}

bool FindingList::has_errors() const {
    return std::ranges::count(findings_, Finding::Kind::error, &Finding::kind) > 0;
}

void FindingList::show_findings(const QString& output) {
    clear();
    findings_ = read_findings(output);
    const int row_height = fontMetrics().height() + 14;
    for (const Finding& finding : findings_) {
        const Status status = status_of(finding.kind);
        const QString words = tr("%1 at %2:%3  ·  %4")
                                  .arg(status.text, finding.file.section('/', -1),
                                       QString::number(finding.line), finding.title);
        auto* item = new QListWidgetItem(themed_icon(status.icon, status.tone), words, this);
        item->setSizeHint({0, row_height});
        item->setToolTip(plain_tooltip(finding.title));
    }
    setCurrentRow(0, QItemSelectionModel::NoUpdate);
    setFixedHeight(qRound(std::min<double>(count(), most_rows_in_view) * row_height) + 11);
    setVisible(count() > 0);
}

} // namespace warproom::desktop
