#include "app/desktop/charts/graph_files.hpp"

#include "app/desktop/charts/graph_picture.hpp"
#include "app/desktop/widgets/dialog.hpp"
#include "core/statistics/graph_table.hpp"

#include <QBuffer>
#include <QFileDialog>
#include <QPainter>
#include <QSaveFile>
#include <QSvgGenerator>

namespace warproom::desktop {
namespace {

constexpr double title_height = 28;
constexpr double caption_height = 20;
constexpr double note_height = 38;

} // namespace

double GraphFiles::height_of(const Graph& graph, double picture_height, int most_bars) {
    if (!has_values(graph)) {
        picture_height = caption_height;
    } else if (graph.form == GraphForm::bars) {
        const int rows = std::min(static_cast<int>(graph.places.size()), most_bars);
        picture_height = (rows + (graph.marks.empty() ? 0.9 : 1.8)) * GraphPicture::row_height;
    }
    return title_height + picture_height + (graph.note.empty() ? 0 : note_height);
}

void GraphFiles::paint(QPainter& painter, const Graph& graph, const QString& caption, const QRectF& area) {
    const Colours& paper = paper_colours();
    painter.setFont(GraphPicture::font(15, QFont::DemiBold));
    painter.setPen(paper.text);
    painter.drawText(area, Qt::AlignLeft, text(graph.title));
    painter.setFont(GraphPicture::font());
    painter.setPen(paper.muted);
    painter.drawText(area.adjusted(0, 22, 0, 0), Qt::AlignLeft, caption);
    painter.drawText(area, Qt::AlignBottom | Qt::TextWordWrap, text(graph.note));
    const QRectF room = area.adjusted(0, title_height + (caption.isEmpty() ? 0 : caption_height), 0,
                                      graph.note.empty() ? 0 : -note_height);
    if (has_values(graph)) {
        GraphPicture(graph, paper, room).paint(painter);
    } else {
        painter.drawText(room, Qt::AlignLeft, tr("No data in this period."));
    }
}

QByteArray GraphFiles::content(const Graph& graph, const QString& caption, const QString& suffix) {
    if (suffix == "csv") {
        // Without the mark, Excel takes UTF-8 for its own code page.
        return "\xEF\xBB\xBF" + QByteArray::fromStdString(graph_csv(graph));
    }
    const QRectF area(24, 20, 852, height_of(graph, 360, 300) + (caption.isEmpty() ? 0 : caption_height));
    const QRect page = area.adjusted(-24, -20, 24, 20).toRect();
    const auto paint_on = [&](QPaintDevice& device) {
        QPainter painter(&device);
        painter.fillRect(page, paper_colours().surface);
        paint(painter, graph, caption, area);
    };
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (suffix == "svg") {
        QSvgGenerator drawing;
        drawing.setOutputDevice(&buffer);
        drawing.setResolution(96);
        drawing.setSize(page.size());
        drawing.setViewBox(page);
        drawing.setTitle(text(graph.name));
        paint_on(drawing);
    } else {
        QImage image(page.size() * 2, QImage::Format_RGB32);
        image.setDevicePixelRatio(2);
        paint_on(image);
        image.save(&buffer, "PNG");
    }
    return buffer.data();
}

void GraphFiles::choose(QWidget* parent, const QString& name, const QString& kind,
                        const std::function<void(const QString&)>& then) {
    const QString suffix = QFileInfo(name).suffix();
    auto* dialog = new QFileDialog(parent, tr("Save as"), name, QString("%1 (*.%2)").arg(kind, suffix));
    dialog->setObjectName("file_dialog");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(suffix);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, then);
    dialog->open();
}

bool GraphFiles::save(QWidget* parent, const QString& file, const QByteArray& content) {
    QSaveFile saved(file);
    if (saved.open(QIODevice::WriteOnly) && saved.write(content) == content.size() && saved.commit()) {
        return true;
    }
    auto* dialog = new Dialog(tr("Not saved"), "not_saved", parent);
    dialog->show_error(tr("Could not write %1: %2. Choose another folder.").arg(file, saved.errorString()));
    dialog->add_close_button(tr("Close"));
    dialog->open();
    return false;
}

} // namespace warproom::desktop
