// Where the parts of a GraphPicture lie.

#include "app/desktop/charts/graph_picture.hpp"

#include "app/desktop/wording.hpp"

#include <QGuiApplication>

namespace warproom::desktop {
namespace {

constexpr double line_height = 18;
constexpr int most_legend_lines = 3;

} // namespace

QFont GraphPicture::font(int pixels, QFont::Weight weight) {
    QFont font = QGuiApplication::font();
    font.setPixelSize(pixels);
    font.setWeight(weight);
    return font;
}

GraphPicture::GraphPicture(const Graph& graph, const Colours& colours, const QRectF& area, int first_row)
    : graph_(graph), colours_(colours), area_(area) {
    lay_out_legend();
    const double bottom = area.bottom() - legend_height_;
    if (graph.form == GraphForm::bars) {
        lay_out_bars(bottom, first_row);
        return;
    }
    plot_.setCoords(area.left(), area.top() + (graph.form == GraphForm::heat_map ? 0 : 8), area.right() - 2,
                    bottom - (has_two_line_places() ? 36 : 22));
    double widest = 0;
    if (graph.form == GraphForm::heat_map) {
        for (const Series& row : graph.series) {
            widest = std::max(widest, metrics_.horizontalAdvance(text(row.name)));
            hottest_ = std::max(hottest_, std::ranges::max(row.values).value_or(0));
        }
    } else {
        ticks_ = GraphLabels::value_ticks(graph, std::min(6, static_cast<int>(plot_.height() / 26)));
        for (const GraphLabels::Tick& tick : ticks_) {
            widest = std::max(widest, metrics_.horizontalAdvance(tick.words));
        }
    }
    plot_.setLeft(area.left() + widest + 10);
}

void GraphPicture::lay_out_legend() {
    if (graph_.form == GraphForm::heat_map) {
        legend_height_ = line_height;
    } else if (graph_.form == GraphForm::lines || series_count() > 1) {
        QPointF corner;
        for (const Series& series : graph_.series) {
            const double width = metrics_.horizontalAdvance(text(series.name)) + 38;
            if (corner.x() > 0 && corner.x() + width > area_.width()) {
                corner = {0, corner.y() + line_height};
            }
            if (corner.y() < most_legend_lines * line_height) {
                legend_.push_back(corner);
            }
            corner.rx() += width;
        }
        legend_height_ = legend_.back().y() + line_height;
    }
}

void GraphPicture::lay_out_bars(double bottom, int first_row) {
    const double top = area_.top() + (graph_.marks.empty() ? 0 : line_height);
    if (legend_.empty() && place_count() * row_height > bottom - top) {
        bottom -= line_height; // for saying which rows these are
    }
    rows_ = std::clamp(static_cast<int>((bottom - top) / row_height), 1, place_count());
    first_row_ = std::clamp(first_row, 0, place_count() - rows_);
    double widest = 0;
    for (int place = 0; place < place_count(); ++place) {
        widest = std::max(widest, metrics_.horizontalAdvance(GraphLabels::place(graph_, place)));
    }
    const double for_figures = graph_.standing_out.empty() ? 66 : 130;
    plot_.setCoords(area_.left() + std::min(widest + 12, 0.4 * area_.width()), top,
                    area_.right() - for_figures, std::min(bottom, top + rows_ * (row_height + 8)));
    ticks_ = GraphLabels::value_ticks(graph_, 50);
}

bool GraphPicture::has_two_line_places() const {
    const auto has_space = [](const std::string& place) { return place.find(' ') != std::string::npos; };
    return graph_.form == GraphForm::columns && std::ranges::any_of(graph_.places, has_space);
}

bool GraphPicture::stands_out(int place) const {
    return std::ranges::count(graph_.standing_out, graph_.places.at(place)) > 0;
}

double GraphPicture::x_of_time(Timestamp time) const {
    return plot_.left() +
           plot_.width() * (time - graph_.edges.front()) / (graph_.edges.back() - graph_.edges.front());
}

Timestamp GraphPicture::time_at(double x) const {
    const double part = std::clamp((x - plot_.left()) / plot_.width(), 0.0, 1.0);
    return graph_.edges.front() + part * (graph_.edges.back() - graph_.edges.front());
}

double GraphPicture::position_of(double value) const {
    const double part = (value - ticks_.front().at) / (ticks_.back().at - ticks_.front().at);
    return graph_.form == GraphForm::bars ? plot_.left() + part * plot_.width()
                                          : plot_.bottom() - part * plot_.height();
}

QRectF GraphPicture::area_of(GraphSpot spot) const {
    if (graph_.form == GraphForm::bars) {
        const double height = plot_.height() / rows_;
        return {area_.left(), plot_.top() + (spot.place - first_row_) * height, area_.width(), height};
    }
    if (!graph_.edges.empty()) {
        return {QPointF(x_of_time(graph_.edges.at(spot.place)), plot_.top()),
                QPointF(x_of_time(graph_.edges.at(spot.place + 1)), plot_.bottom())};
    }
    const double width = plot_.width() / place_count();
    const double height = plot_.height() / (graph_.form == GraphForm::heat_map ? series_count() : 1);
    return {plot_.left() + spot.place * width, plot_.top() + spot.series * height, width, height};
}

std::optional<GraphSpot> GraphPicture::spot_at(const QPointF& point) const {
    const int rows = graph_.form == GraphForm::heat_map ? series_count() : 1;
    const int end = graph_.form == GraphForm::bars ? first_row_ + rows_ : place_count();
    for (int place = first_row_; place < end; ++place) {
        for (int series = 0; series < rows; ++series) {
            if (area_of({place, series}).contains(point)) {
                return GraphSpot{place, series};
            }
        }
    }
    return std::nullopt;
}

} // namespace warproom::desktop
