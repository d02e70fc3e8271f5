#include "app/desktop/widgets/output_view.hpp"

#include <QElapsedTimer>
#include <QScrollBar>
#include <QTextBlock>

namespace warproom::desktop {
namespace {

constexpr int shortest_pause_ms = 40;

} // namespace

OutputView::OutputView() {
    setObjectName("output");
    setAccessibleName(tr("Program output"));
    setReadOnly(true);
    setUndoRedoEnabled(false);
    setTabChangesFocus(true);
    flush_timer_.setSingleShot(true);
    flush_timer_.setInterval(shortest_pause_ms);
    connect(&flush_timer_, &QTimer::timeout, this, &OutputView::flush);

    QScrollBar* bar = verticalScrollBar();
    connect(bar, &QScrollBar::valueChanged, this,
            [this, bar](int value) { following_ = value == bar->maximum(); });
    // The end moves when the view is made smaller, too.
    connect(bar, &QScrollBar::rangeChanged, this, [this, bar] {
        if (following_) {
            bar->setValue(bar->maximum());
        }
    });
}

void OutputView::begin() {
    clear();
    decoder_.resetState();
    escape_ = Escape::none;
    column_ = 0;
    waiting_.clear();
    skipped_ = false;
    following_ = true;
}

void OutputView::add(const QByteArray& output) {
    const QString decoded = decoder_.decode(output);
    for (const QChar character : decoded) {
        add_character(character);
    }
    if (waiting_.size() > 2 * kept_characters) {
        trim_waiting(kept_lines, kept_characters);
    }
    if (!flush_timer_.isActive()) {
        flush_timer_.start();
    }
}

void OutputView::add_character(QChar character) {
    // A terminal's colour and cursor codes run from "ESC [" to a character between '@' and '~'.
    if (escape_ != Escape::none && character != u'\n') {
        const bool goes_on = escape_ == Escape::begun ? character == u'[' : character < u'@';
        escape_ = goes_on ? Escape::sequence : Escape::none;
        return;
    }
    escape_ = character == u'\x1b' ? Escape::begun : Escape::none;
    if (character.category() == QChar::Other_Control && character != u'\n' && character != u'\t') {
        return;
    }
    if (character != u'\n' && column_ >= longest_line && !character.isLowSurrogate()) {
        waiting_ += u'\n';
        column_ = 0;
    }
    waiting_ += character;
    column_ = character == u'\n' ? 0 : column_ + 1;
}

void OutputView::trim_waiting(qsizetype lines, qsizetype characters) {
    for (qsizetype at = waiting_.size() - 1; at >= 0; --at) {
        if (waiting_.at(at) == u'\n' && (--lines == 0 || waiting_.size() - at > characters)) {
            waiting_.remove(0, at + 1);
            skipped_ = true;
            return;
        }
    }
}

void OutputView::flush() {
    flush_timer_.stop();
    QElapsedTimer clock;
    clock.start();
    QScrollBar& bar = *verticalScrollBar();
    const bool following = following_;

    trim_waiting(kept_lines, kept_characters);
    bool dropped = std::exchange(skipped_, false);
    if (dropped) {
        clear();
    }
    QTextCursor cursor(document());
    cursor.movePosition(QTextCursor::End);
    cursor.insertText(std::exchange(waiting_, {}));

    const int first_by_lines =
        document()->findBlockByNumber(std::max(0, blockCount() - kept_lines)).position();
    const int first_by_size =
        document()->findBlock(std::max(0, document()->characterCount() - kept_characters)).position();
    if (const int first = std::max(first_by_lines, first_by_size); first > 0) {
        cursor.setPosition(0);
        cursor.setPosition(first, QTextCursor::KeepAnchor);
        cursor.removeSelectedText();
        dropped = true;
    }
    if (following) {
        bar.setValue(bar.maximum());
    }
    following_ = following;
    if (dropped) {
        emit overflowed();
    }
    // On a slow machine too, showing output takes only a small share of the time.
    flush_timer_.setInterval(std::clamp(static_cast<int>(4 * clock.elapsed()), shortest_pause_ms, 1000));
}

} // namespace warproom::desktop
