#include "app/desktop/source/code_view.hpp"

#include "app/desktop/theme.hpp"

#include <QPainter>
#include <QRegularExpression>
#include <QSyntaxHighlighter>
#include <QTextBlock>

namespace warproom::desktop {
namespace {

constexpr int margin_gap = 10;

class CudaHighlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& line) override {
        static const QRegularExpression token(
            R"((//.*|/\*)|("(?:\\.|[^"\\])*+"|\b\d[\w.']*))"
            R"(|(^\s*#\s*\w+|<<<|>>>|\b(?:__\w+|threadIdx|blockIdx|blockDim|gridDim|warpSize)\b))"
            R"(|\b(auto|bool|break|case|char|class|const|constexpr|continue|do|double|else|enum|extern|false|float)"
            R"(|for|if|inline|int|long|namespace|nullptr|return|short|sizeof|static|struct|switch|template|true)"
            R"(|boolean|catch|final|import|new|null|package|private|public|throw|throws|try|uchar|uint|ulong)"
            R"(|typename|unsigned|using|void|volatile|while)\b)");
        setCurrentBlockState(outside);
        qsizetype at = previousBlockState() == in_comment ? pass_comment(line, 0, 0) : 0;
        for (auto found = token.match(line, at); found.hasMatch(); found = token.match(line, at)) {
            if (found.captured(1) == "/*") {
                at = pass_comment(line, found.capturedStart(), found.capturedEnd());
                continue;
            }
            const std::array inks{colours().muted, colours().good, colours().warning, colours().accent};
            ink(found.capturedStart(), found.capturedEnd(), inks.at(found.lastCapturedIndex() - 1));
            at = found.capturedEnd();
        }
    }

private:
    enum State { outside, in_comment };

    void ink(qsizetype from, qsizetype to, const QColor& colour) {
        setFormat(static_cast<int>(from), static_cast<int>(to - from), colour);
    }

    qsizetype pass_comment(const QString& line, qsizetype start, qsizetype inside) {
        const qsizetype close = line.indexOf("*/", inside);
        setCurrentBlockState(close < 0 ? in_comment : outside);
        const qsizetype end = close < 0 ? line.size() : close + 2;
        ink(start, end, colours().muted);
        return end;
    }
};

} // namespace

QFont code_font(double points) {
    QFont font(QStringList{"DejaVu Sans Mono", "monospace"});
    font.setStyleHint(QFont::Monospace);
    font.setPointSizeF(points);
    return font;
}

CodeView::CodeView() : margin_(new QWidget(this)), highlighter_(new CudaHighlighter(document())) {
    setObjectName("code");
    setLineWrapMode(NoWrap);
    setTabChangesFocus(true);
    margin_->installEventFilter(this);
    connect(this, &QPlainTextEdit::blockCountChanged, this, &CodeView::fit_margin);
    connect(this, &QPlainTextEdit::updateRequest, margin_, qOverload<>(&QWidget::update));
    connect(this, &QPlainTextEdit::modificationChanged, this, [this](bool modified) {
        if (modified) {
            setExtraSelections({});
        }
    });
}

int CodeView::line() const {
    return textCursor().blockNumber() + 1;
}

void CodeView::go_to(int line) {
    const QTextCursor cursor(document()->findBlockByNumber(std::clamp(line, 1, blockCount()) - 1));
    setTextCursor(cursor);
    centerCursor();
    QColor wash = colours().parts[0];
    wash.setAlpha(70);
    QTextEdit::ExtraSelection mark{cursor, {}};
    mark.format.setBackground(wash);
    mark.format.setProperty(QTextFormat::FullWidthSelection, true);
    setExtraSelections({mark});
}

void CodeView::changeEvent(QEvent* event) {
    QPlainTextEdit::changeEvent(event);
    if (event->type() == QEvent::StyleChange) {
        highlighter_->rehighlight();
    } else if (event->type() == QEvent::FontChange) {
        setTabStopDistance(4 * QFontMetricsF(font()).horizontalAdvance(' '));
        fit_margin();
    }
}

void CodeView::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    fit_margin();
}

void CodeView::keyPressEvent(QKeyEvent* event) {
    if (isReadOnly() || (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter)) {
        QPlainTextEdit::keyPressEvent(event);
        return;
    }
    static const QRegularExpression indent(R"(^[ \t]*)");
    const QString before = textCursor().block().text().left(textCursor().positionInBlock());
    insertPlainText('\n' + indent.match(before).captured() + (before.endsWith('{') ? "    " : ""));
    ensureCursorVisible();
}

bool CodeView::eventFilter(QObject* watched, QEvent* event) {
    if (watched == margin_ && event->type() == QEvent::Paint) {
        paint_margin();
        return true;
    }
    return QPlainTextEdit::eventFilter(watched, event);
}

void CodeView::fit_margin() {
    const int width =
        fontMetrics().horizontalAdvance(QString::number(std::max(blockCount(), 99))) + margin_gap;
    if (viewportMargins().left() != width) {
        setViewportMargins(width, 0, 0, 0);
    }
    margin_->setGeometry(viewport()->x() - width, viewport()->y(), width, viewport()->height());
}

void CodeView::paint_margin() {
    QPainter painter(margin_);
    painter.setFont(font());
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const QRectF place = blockBoundingGeometry(block).translated(contentOffset());
        if (place.top() > margin_->height()) {
            break;
        }
        painter.setPen(block == textCursor().block() ? colours().text : colours().muted);
        painter.drawText(QRectF(0, place.top(), margin_->width() - margin_gap + 2, place.height()),
                         Qt::AlignRight, QString::number(block.blockNumber() + 1));
    }
}

} // namespace warproom::desktop
