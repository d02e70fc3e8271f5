#include "app/desktop/statistics/term_report.hpp"

#include "app/desktop/charts/graph_files.hpp"
#include "app/desktop/charts/graph_picture.hpp"
#include "app/desktop/wording.hpp"

#include <QBuffer>
#include <QDate>
#include <QPainter>
#include <QPdfWriter>

namespace warproom::desktop {
namespace {

constexpr double picture_height = 190;
constexpr double spacing = 26;
constexpr double footer_height = 30;
constexpr int most_bars = 15;

void write(QPainter& painter, const QFont& font, const QColor& colour, const QRectF& room,
           const QString& words, int flags = Qt::TextWordWrap) {
    painter.setFont(font);
    painter.setPen(colour);
    painter.drawText(room, flags, words);
}

} // namespace

std::vector<TermReport::Figure> TermReport::figures(const api::UseSummary& summary) {
    const auto time = [](std::optional<double> seconds) {
        return GraphLabels::figure(seconds, GraphUnit::seconds);
    };
    return {{tr("Runs"), GraphLabels::figure(summary.runs, GraphUnit::count)},
            {tr("People"), GraphLabels::figure(summary.people, GraphUnit::count)},
            {tr("Succeeded"), Wording::percent(summary.ok_share)},
            {tr("GPU time"), time(summary.gpu_s)},
            {tr("Median wait"), time(summary.median_queue_s)},
            {tr("95% waited at most"), time(summary.p95_queue_s)},
            {tr("Median run"), time(summary.median_length_s)},
            {tr("Median pause"), time(summary.median_pause_s)}};
}

double TermReport::paint_opening(QPainter& painter, const api::Statistics& statistics, const QString& caption,
                                 const Person& viewer, double width) {
    const Colours& paper = paper_colours();
    write(painter, GraphPicture::font(28, QFont::DemiBold), paper.text, {0, 0, width, 40}, tr("Term report"));
    write(painter, GraphPicture::font(14), paper.muted, {0, 42, width, 40}, caption);
    constexpr int across = 4;
    int place = 0;
    for (const Figure& figure : figures(statistics.summary.value())) {
        const int row = place / across;
        const QRectF tile((place++ % across) * (width + 10) / across, 84 + row * 72,
                          (width + 10) / across - 10, 62);
        painter.setPen(paper.border);
        painter.setBrush(paper.sunken);
        painter.drawRoundedRect(tile, 6, 6);
        write(painter, GraphPicture::font(), paper.muted, tile.adjusted(12, 9, 0, 0), figure.name);
        write(painter, GraphPicture::font(20, QFont::DemiBold), paper.text, tile.adjusted(12, 27, 0, 0),
              figure.value);
    }
    QString scope = viewer.role == Role::admin ? tr("It covers everyone’s runs.")
                    : viewer.role == Role::instructor
                        ? tr("It covers the runs of %1 and their students.").arg(text(viewer.name))
                        : tr("It covers the runs of %1.").arg(text(viewer.name));
    if (const auto lab_gpu_s = statistics.summary->lab_gpu_s) {
        scope += ' ' + tr("Marking and measuring took a further %1 of GPU time.")
                           .arg(GraphLabels::figure(lab_gpu_s, GraphUnit::seconds));
    }
    write(painter, GraphPicture::font(), paper.muted, {0, 230, width, 50},
          scope + ' ' + tr("Load and memory are those of whole devices. A gap in a graph is missing data."));
    return 264 + spacing;
}

QByteArray TermReport::pdf(const api::Statistics& statistics, const QString& caption, const Person& viewer) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter writer(&buffer);
    writer.setTitle(tr("Term report"));
    writer.setCreator("Warproom");
    writer.setResolution(96);
    writer.setPageSize(QPageSize(
        QLocale().measurementSystem() == QLocale::ImperialUSSystem ? QPageSize::Letter : QPageSize::A4));
    writer.setPageMargins({18, 16, 18, 12}, QPageLayout::Millimeter);
    QPainter painter(&writer);
    const QRectF page(0, 0, writer.width(), writer.height());
    int page_number = 0;
    const auto end_page = [&] {
        const QFont font = GraphPicture::font(10);
        write(painter, font, paper_colours().muted, page,
              tr("Made by Warproom on %1").arg(QLocale().toString(QDate::currentDate(), "d MMMM yyyy")),
              Qt::AlignBottom);
        write(painter, font, paper_colours().muted, page, QString::number(++page_number),
              Qt::AlignBottom | Qt::AlignRight);
    };
    double top = paint_opening(painter, statistics, caption, viewer, page.width());
    for (const Graph& graph : statistics.graphs) {
        const double height = GraphFiles::height_of(graph, picture_height, most_bars);
        if (top + height > page.height() - footer_height) {
            end_page();
            writer.newPage();
            top = 0;
        }
        GraphFiles::paint(painter, graph, {}, {0, top, page.width(), height});
        top += height + spacing;
    }
    end_page();
    painter.end();
    return buffer.data();
}

} // namespace warproom::desktop
