#include "app/desktop/source/source_pane.hpp"

#include "app/desktop/source/code_view.hpp"
#include "app/desktop/widgets/parts.hpp"
#include "core/lab/language.hpp"

#include <QComboBox>
#include <QDir>
#include <QSaveFile>
#include <QScrollBar>

namespace warproom::desktop {
namespace {

constexpr qsizetype most_shown_bytes = 512 * 1024;
constexpr std::chrono::milliseconds save_pause{300};

QByteArray beginning_of(const QString& path) {
    QFile file(path);
    return QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly) ? file.read(most_shown_bytes + 1)
                                                                      : QByteArray();
}

/// With the line ends that `original` has.
QByteArray bytes_of(const QTextDocument& document, const QByteArray& original) {
    return document.toRawText()
        .replace(QChar::ParagraphSeparator, original.contains("\r\n") ? "\r\n" : "\n")
        .toUtf8();
}

} // namespace

SourcePane::SourcePane() : names_(new QComboBox), code_(new CodeView), remark_(make_paragraph({}, "remark")) {
    names_->setObjectName("source_file");
    names_->setAccessibleName(tr("File"));
    names_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    code_->setAccessibleName(tr("Source code"));
    remark_->setObjectName("remark");
    remark_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* column = make_column(space::small, this);
    column->addWidget(names_);
    column->addWidget(code_, 1);
    column->addWidget(remark_);
    remark_->hide();
    setFocusProxy(code_);

    save_timer_.setSingleShot(true);
    connect(&save_timer_, &QTimer::timeout, this, &SourcePane::save);
    connect(code_, &QPlainTextEdit::textChanged, this, [this] { save_timer_.start(save_pause); });
    connect(names_, &QComboBox::textActivated, this, &SourcePane::choose);
}

SourcePane::~SourcePane() {
    save();
    code_->disconnect(this);
}

void SourcePane::show_folder(const QString& folder, const QStringList& names) {
    folder_ = folder;
    list(names);
}

void SourcePane::show_files(const Files& files) {
    files_ = files;
    QStringList names;
    for (const auto& [name, content] : files) {
        names << text(name);
    }
    std::ranges::stable_sort(names, {},
                             [](const QString& name) { return !is_source_name(name.toStdString()); });
    say({});
    list(names);
}

void SourcePane::list(const QStringList& names) {
    names_->clear();
    names_->addItems(names);
    if (QDir::isAbsolutePath(shown_) || code_->document()->isModified()) {
        if (!names.contains(shown_)) {
            names_->addItem(shown_);
        }
    } else if (!names.contains(shown_)) {
        shown_ = names.value(0);
    }
    load();
}

void SourcePane::choose(const QString& name) {
    if (name != shown_ && names_->findText(name) >= 0 && save()) {
        shown_ = name;
        code_->clear();
        loaded_.clear();
        say({});
    }
    load();
}

void SourcePane::load() {
    names_->setCurrentText(shown_);
    const auto kept = files_.find(shown_.toStdString());
    const QByteArray bytes = kept != files_.end()
                                 ? QByteArray::fromStdString(kept->second.substr(0, most_shown_bytes + 1))
                             : folder_.isEmpty() ? QByteArray()
                                                 : beginning_of(file());
    if (code_->document()->isModified() && !code_->isReadOnly()) {
        return;
    }
    if (bytes != loaded_) {
        loaded_ = bytes;
        say({});
        const int position = code_->textCursor().position();
        const int scrolled = code_->verticalScrollBar()->value();
        code_->setExtraSelections({});
        code_->setPlainText(bytes.contains('\0') ? tr("This file is not text.") : QString::fromUtf8(bytes));
        QTextCursor cursor(code_->document());
        cursor.setPosition(std::min(position, code_->document()->characterCount() - 1));
        code_->setTextCursor(cursor);
        code_->verticalScrollBar()->setValue(scrolled);
    }
    // A file is edited here only if saving it would change nothing but what was typed.
    const bool is_whole = bytes.size() <= most_shown_bytes;
    const bool is_editable = !folder_.isEmpty() && !shown_.isEmpty() && !QDir::isAbsolutePath(shown_) &&
                             is_whole && bytes_of(*code_->document(), bytes) == bytes;
    code_->setTextInteractionFlags(is_editable ? Qt::TextEditorInteraction
                                               : Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    code_->document()->setModified(false);
    if (!is_whole) {
        say(tr("Only the first %1 are shown.").arg(Wording::bytes(most_shown_bytes)));
    }
}

bool SourcePane::save() {
    if (code_->isReadOnly() || !code_->document()->isModified()) {
        return true;
    }
    const QByteArray bytes = bytes_of(*code_->document(), loaded_);
    QSaveFile saved(file());
    if (!saved.open(QIODevice::WriteOnly) || saved.write(bytes) != bytes.size() || !saved.commit()) {
        say(tr("%1 could not be saved: %2. What you typed is still here.").arg(shown_, saved.errorString()));
        return false;
    }
    loaded_ = bytes;
    code_->document()->setModified(false);
    say({}); // it spoke of the text as it was
    return true;
}

void SourcePane::go_to(const Finding& finding) {
    // It may have been compiled in another folder, as on a server.
    const QString path = '/' + QDir::cleanPath(finding.file);
    QString name;
    for (int row = 0; row < names_->count(); ++row) {
        if (const QString each = names_->itemText(row);
            path.endsWith('/' + each) && each.size() > name.size()) {
            name = each;
        }
    }
    if (name.isEmpty() && !folder_.isEmpty() && QFileInfo(QDir(folder_), finding.file).isFile()) {
        name = QDir::cleanPath(QDir(folder_).absoluteFilePath(finding.file));
        names_->addItem(name);
    }
    choose(name);
    const bool is_shown = !name.isEmpty() && shown_ == name;
    const QString place = is_shown ? tr("Line %1").arg(finding.line)
                                   : tr("%1, line %2").arg(finding.file, QString::number(finding.line));
    say(tr("%1: %2\n%3").arg(place, finding.title, finding.explanation).trimmed());
    if (is_shown) {
        layout()->activate(); // the remark takes some of the room in which the line is centred
        code_->go_to(finding.line);
        code_->setFocus();
    }
}

QString SourcePane::file() const {
    return QDir(folder_).absoluteFilePath(shown_);
}

int SourcePane::line() const {
    return code_->line();
}

void SourcePane::say(const QString& words) {
    remark_->setText(words.left(900));
    remark_->setVisible(!words.isEmpty());
}

} // namespace warproom::desktop
