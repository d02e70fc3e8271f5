#include "app/desktop/study/brief_view.hpp"

#include "app/desktop/source/code_view.hpp"
#include "app/desktop/theme.hpp"
#include "core/lab/exercise.hpp"

#include <QCoreApplication>
#include <QDesktopServices>
#include <QDir>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextTable>

namespace warproom::desktop {
namespace {

constexpr int widest_picture = 420;

bool is_code(const QTextBlock& block) {
    const QTextBlockFormat format = block.blockFormat();
    return block.isValid() && (format.hasProperty(QTextFormat::BlockCodeLanguage) ||
                               format.hasProperty(QTextFormat::BlockCodeFence));
}

QTextCharFormat code_format(double points) {
    QTextCharFormat format;
    format.setFontFamilies(code_font(points).families());
    format.setFontPointSize(points);
    return format;
}

void style_words(const QTextBlock& block) {
    std::vector<std::pair<QTextCursor, QTextCharFormat>> changes;
    const int heading = block.blockFormat().headingLevel();
    for (auto each = block.begin(); !each.atEnd(); ++each) {
        const QTextFragment words = each.fragment();
        QTextCharFormat format = words.charFormat();
        if (heading > 0) {
            format.clearProperty(QTextFormat::FontSizeAdjustment);
            format.setFontPointSize(heading == 1 ? 14 : heading == 2 ? 11.5 : 10);
            format.setFontWeight(QFont::DemiBold);
        } else if (format.fontFixedPitch() || !format.fontFamilies().toStringList().isEmpty()) {
            format.merge(code_format(9));
            format.setForeground(colours().accent);
        }
        if (format.isAnchor()) {
            format.setForeground(colours().accent);
            format.setFontUnderline(true);
        }
        QTextCursor cursor(block);
        cursor.setPosition(words.position());
        cursor.setPosition(words.position() + words.length(), QTextCursor::KeepAnchor);
        changes.emplace_back(cursor, format);
    }
    for (auto& [cursor, format] : changes) {
        cursor.setCharFormat(format);
    }
}

void style_paragraph(const QTextBlock& block) {
    QTextCursor cursor(block);
    QTextBlockFormat format = block.blockFormat();
    const bool in_table = cursor.currentTable() != nullptr;
    format.setLineHeight(in_table ? 108 : 122, QTextBlockFormat::ProportionalHeight);
    format.setTopMargin(format.headingLevel() > 0 && block.position() > 0 ? 16 : 0);
    format.setBottomMargin(in_table ? 0 : block.textList() != nullptr || format.headingLevel() > 0 ? 5 : 9);
    cursor.setBlockFormat(format);
    style_words(block);
}

/// Puts the code that begins at `first` in a padded box, and gives the block after it.
QTextBlock box_code(const QTextBlock& first) {
    QTextBlock last = first;
    while (is_code(last.next())) {
        last = last.next();
    }
    QTextCursor cursor(first);
    cursor.setPosition(last.position() + last.length() - 1, QTextCursor::KeepAnchor);
    cursor.setBlockFormat({});
    cursor.setCharFormat(code_format(8.5));
    QTextFrameFormat box;
    box.setBackground(colours().window);
    box.setPadding(9);
    const QTextFrame* frame = cursor.insertFrame(box);
    // A frame gets an empty paragraph on either side.
    QTextBlockFormat thin;
    thin.setLineHeight(7, QTextBlockFormat::FixedHeight);
    const QTextBlock after = frame->lastCursorPosition().block().next();
    for (const QTextBlock& side : {frame->firstCursorPosition().block().previous(), after}) {
        if (side.isValid() && side.length() == 1) {
            QTextCursor(side).setBlockFormat(thin);
        }
    }
    return after.length() == 1 ? after.next() : after;
}

void style_table(QTextTable& table) {
    QTextTableFormat format = table.format();
    format.setBorder(0);
    format.setBorderCollapse(true);
    format.setCellSpacing(0);
    format.setCellPadding(5);
    format.setBottomMargin(10);
    format.setWidth(QTextLength(QTextLength::PercentageLength, 100));
    table.setFormat(format);
    for (int row = 0; row < table.rows(); ++row) {
        for (int column = 0; column < table.columns(); ++column) {
            QTextTableCell cell = table.cellAt(row, column);
            QTextTableCellFormat look = cell.format().toTableCellFormat();
            look.setBottomBorder(1);
            look.setBottomBorderStyle(QTextFrameFormat::BorderStyle_Solid);
            look.setBottomBorderBrush(colours().border);
            cell.setFormat(look);
        }
    }
}

} // namespace

BriefView::BriefView() {
    setObjectName("brief");
    setAccessibleName(QCoreApplication::translate("BriefView", "The brief"));
    setOpenLinks(false);
    document()->setIndentWidth(22);
    connect(this, &QTextBrowser::anchorClicked, this, [](const QUrl& link) {
        if (link.scheme() == "https" || link.scheme() == "http") {
            QDesktopServices::openUrl(link);
        }
    });
}

void BriefView::show_brief(const QString& markdown, const QString& folder) {
    if (markdown != markdown_ || folder != folder_) {
        markdown_ = markdown;
        folder_ = folder;
        lay_out();
    }
}

void BriefView::changeEvent(QEvent* event) {
    QTextBrowser::changeEvent(event);
    if (event->type() == QEvent::StyleChange && !markdown_.isEmpty()) {
        lay_out();
    }
}

// Never empty, or Qt would go on to read any file of that name.
QVariant BriefView::loadResource(int /*type*/, const QUrl& name) {
    const bool is_ours = name.isRelative() && stays_inside(QDir::cleanPath(name.path()).toStdString());
    const QImage picture = is_ours ? QImage(QDir(folder_).filePath(name.path())) : QImage();
    if (picture.isNull()) {
        return themed_icon("warning").pixmap(16).toImage();
    }
    return picture.width() > widest_picture ? picture.scaledToWidth(widest_picture, Qt::SmoothTransformation)
                                            : picture;
}

void BriefView::lay_out() {
    const int scrolled = verticalScrollBar()->value();
    document()->setMarkdown(markdown_, QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                                           QTextDocument::MarkdownNoHTML);
    for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            style_table(*table);
        }
    }
    for (QTextBlock block = document()->begin(); block.isValid();) {
        if (is_code(block)) {
            block = box_code(block);
        } else {
            style_paragraph(block);
            block = block.next();
        }
    }
    verticalScrollBar()->setValue(scrolled);
}

} // namespace warproom::desktop
