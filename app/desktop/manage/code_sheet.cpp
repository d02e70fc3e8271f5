#include "app/desktop/manage/code_sheet.hpp"

#include "app/desktop/widgets/dialog.hpp"
#include "app/desktop/widgets/record_table.hpp"

#include <QDateTime>
#include <QFileDialog>
#include <QPainter>
#include <QPdfWriter>
#include <QPrintDialog>
#include <QPrinter>
#include <QSaveFile>

namespace warproom::desktop {
namespace {

// A slip is drawn in these units, whatever the paper and the printer.
constexpr QSize slip_size(540, 256);

void paint_slip(QPainter& painter, const api::FirstCode& made, const std::string& course) {
    painter.setPen(QPen(Qt::gray, 1, Qt::DashLine));
    painter.drawRect(QRect({}, slip_size));
    painter.setPen(Qt::black);
    const auto write = [&](int top, const QString& words, int size, bool bold, int lines = 1,
                           bool code = false) {
        QFont font = code ? QFont("DejaVu Sans Mono") : small_font();
        font.setBold(bold);
        const int width = slip_size.width() - 48;
        // A login or a code that is cut short is of no use, so the letters shrink first.
        for (int pixels = size; pixels >= 10; --pixels) {
            font.setPixelSize(pixels);
            painter.setFont(font);
            if (painter.fontMetrics().horizontalAdvance(words) <= width * lines) {
                break;
            }
        }
        painter.drawText(QRect(24, top, width, size * 3 / 2 * lines),
                         lines > 1 ? Qt::TextWordWrap : Qt::TextSingleLine, words);
    };
    QStringList place{text(course), text(made.section.value_or(""))};
    place.removeAll(QString());
    const QDateTime expires = QDateTime::fromSecsSinceEpoch(qRound64(made.expires));
    write(16, text(made.person.name), 24, true);
    write(48, place.join(" · "), 16, false);
    write(84, CodeSheet::tr("Login       %1").arg(text(made.person.login)), 22, false, 1, true);
    write(116, CodeSheet::tr("First code  %1").arg(text(made.code)), 22, true, 1, true);
    write(166,
          CodeSheet::tr("At a lab PC, open Warproom and choose “I have a first code”, or run “warproom login "
                        "--first-code”. The code works once, until %1.")
              .arg(QLocale().toString(expires, "d MMMM yyyy, HH:mm")),
          15, false, 3);
}

QString save_pdf(const api::FirstCodes& sheet, const QString& name) {
    QSaveFile file(name);
    if (file.open(QIODevice::WriteOnly) && file.setPermissions(QFile::ReadOwner | QFile::WriteOwner)) {
        QPdfWriter paper(&file);
        paper.setTitle(CodeSheet::tr("First codes"));
        paper.setPageSize(QPageSize(
            QLocale().measurementSystem() == QLocale::ImperialUSSystem ? QPageSize::Letter : QPageSize::A4));
        if (CodeSheet::print(sheet, paper) && file.commit()) {
            return {};
        }
    }
    return CodeSheet::tr("Could not write %1: %2. Choose another place.").arg(name, file.errorString());
}

void list_codes(Dialog& dialog, const api::FirstCodes& sheet) {
    auto* model = new RecordModel(
        {{CodeSheet::tr("Login")}, {CodeSheet::tr("Name")}, {CodeSheet::tr("First code")}}, &dialog);
    std::vector<RecordModel::Row> rows;
    rows.reserve(sheet.codes.size());
    for (const api::FirstCode& made : sheet.codes) {
        rows.push_back({number(made.person.id),
                        {{text(made.person.login)}, {text(made.person.name)}, {text(made.code)}}});
    }
    auto* table = new RecordTable(*model, "first_codes", {1});
    table->fit_rows(std::min(static_cast<int>(rows.size()), 7));
    model->set_rows(std::move(rows));
    table->sortByColumn(0, Qt::AscendingOrder);
    dialog.body().addWidget(table);
    dialog.add_note(
        CodeSheet::tr("The hub does not keep these codes, so they cannot be shown again. Print, save or "
                      "hand them out before you close this."));
}

void offer_paper(Dialog* dialog, const api::FirstCodes& sheet) {
    QPushButton* save = make_button(CodeSheet::tr("Save as PDF…"), "save_sheet");
    QPushButton* print = make_button(CodeSheet::tr("Print…"), "print_sheet", "primary");
    dialog->buttons().addWidget(save);
    dialog->buttons().addWidget(print);
    print->setDefault(true);
    QObject::connect(save, &QPushButton::clicked, dialog, [dialog, save, sheet] {
        auto* chooser = new QFileDialog(dialog, CodeSheet::tr("Save the first codes"), "first-codes.pdf",
                                        CodeSheet::tr("PDF (*.pdf)"));
        chooser->setObjectName("file_dialog");
        chooser->setAttribute(Qt::WA_DeleteOnClose);
        chooser->setAcceptMode(QFileDialog::AcceptSave);
        chooser->setDefaultSuffix("pdf");
        QObject::connect(chooser, &QFileDialog::fileSelected, dialog,
                         [dialog, save, sheet](const QString& name) {
                             const QString error = save_pdf(sheet, name);
                             dialog->show_error(error);
                             save->setIcon(error.isEmpty() ? themed_icon("tick", Tone::good) : QIcon());
                         });
        chooser->open();
    });
    QObject::connect(print, &QPushButton::clicked, dialog, [dialog, sheet] {
        auto* chooser = new QPrintDialog(dialog);
        chooser->setAttribute(Qt::WA_DeleteOnClose);
        QObject::connect(chooser, &QDialog::accepted, dialog, [dialog, chooser, sheet] {
            dialog->show_error(
                CodeSheet::print(sheet, *chooser->printer())
                    ? QString()
                    : CodeSheet::tr("The printer did not take the sheet. Save it as a PDF instead."));
        });
        chooser->QDialog::open();
    });
}

} // namespace

bool CodeSheet::print(const api::FirstCodes& sheet, QPagedPaintDevice& paper) {
    constexpr int rows = slips_on_a_page / 2;
    paper.setPageMargins({12, 12, 12, 12}, QPageLayout::Millimeter);
    QPainter painter;
    if (!painter.begin(&paper)) {
        return false;
    }
    const double scale = std::min(paper.width() / (2.0 * slip_size.width() + 2),
                                  paper.height() / (rows * slip_size.height() + 2.0));
    for (int count = 0; const api::FirstCode& made : sheet.codes) {
        const int place = count++ % slips_on_a_page;
        if (place == 0 && count > 1 && !paper.newPage()) {
            return false;
        }
        const QPoint corner(1 + place % 2 * slip_size.width(), 1 + place / 2 * slip_size.height());
        painter.setTransform(QTransform::fromScale(scale, scale).translate(corner.x(), corner.y()));
        paint_slip(painter, made, sheet.course);
    }
    return painter.end();
}

void CodeSheet::show(const api::FirstCodes& sheet, QWidget* parent) {
    const QString title =
        sheet.course.empty() ? tr("First code") : tr("First codes for %1").arg(text(sheet.course));
    auto* dialog = new Dialog(title, "sheet_dialog", parent, 560);
    dialog->add_close_button(tr("Close"));
    if (!sheet.codes.empty()) {
        list_codes(*dialog, sheet);
        offer_paper(dialog, sheet);
    }
    QStringList notes;
    if (!sheet.unused.empty()) {
        notes
            << tr("Left out, because their earlier code still works: %1.").arg(Wording::logins(sheet.unused));
    }
    if (!sheet.withheld.empty()) {
        notes << tr("Left out, because only an admin can open their accounts: %1.")
                     .arg(Wording::logins(sheet.withheld));
    }
    if (notes.isEmpty() && sheet.codes.empty()) {
        notes << tr(
            "Nobody needs a first code. For a forgotten password, use “Reset password” under People.");
    }
    if (!notes.isEmpty()) {
        QLabel* label = make_paragraph(notes.join('\n'), "");
        label->setObjectName("left_out");
        dialog->body().addWidget(label);
    }
    dialog->open();
}

} // namespace warproom::desktop
