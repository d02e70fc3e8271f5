#include "app/desktop/demos/random_views.hpp"

#include "app/desktop/demos/random_charts.hpp"
#include "app/desktop/demos/triple_plot.hpp"
#include "app/desktop/widgets/indicators.hpp"
#include "app/desktop/widgets/parts.hpp"

#include <QJsonArray>
#include <QLocale>
#include <QPainter>

#include <cmath>
#include <numbers>

namespace warproom::desktop {
namespace {

using std::numbers::pi;

std::vector<double> numbers_in(const QJsonValue& list) {
    std::vector<double> numbers;
    for (const QJsonValueConstRef number : list.toArray()) {
        numbers.push_back(number.toDouble());
    }
    return numbers;
}

QLayout* make_titled(const QString& title, QWidget* content) {
    auto* column = make_column(space::tight);
    column->addWidget(make_line(title, "strong"));
    column->addWidget(content, 1);
    return column;
}

QLabel* make_named(QLabel* label, const char* name) {
    label->setObjectName(name);
    return label;
}

class PiView : public RandomView {
public:
    PiView() {
        auto* column = make_column(space::tight, this);
        column->addWidget(estimate_);
        column->addWidget(error_);
        column->addWidget(chart_, 1);
        column->addWidget(chart_->legend());
    }

    void add(const QJsonObject& report) override {
        const double darts = report["darts"].toDouble();
        const double estimate = report["estimate"].toDouble();
        estimate_->setText(tr("π ≈ %L1").arg(estimate, 0, 'f', 6));
        error_->setText(
            tr("After %L1 darts, off by %L2").arg(darts, 0, 'f', 0).arg(std::abs(estimate - pi), 0, 'f', 6));
        chart_->add_estimate(0, darts, estimate);
    }

private:
    QLabel* estimate_ = make_named(make_line({}, "figure"), "pi_estimate");
    QLabel* error_ = make_line({}, "muted");
    ErrorChart* chart_ = new ErrorChart({tr("Error")});
};

class HistogramsView : public RandomView {
public:
    HistogramsView() {
        grid_->setSpacing(space::medium);
        column_->addLayout(grid_, 1);
    }

    void add(const QJsonObject& report) override {
        Histogram histogram{report["from"].toDouble(), report["to"].toDouble(), report["samples"].toDouble(),
                            numbers_in(report["counts"]), [](double /*x*/) { return 1.0; }};
        QString title = tr("Uniform");
        if (report["distribution"] == "normal") {
            title = tr("Normal");
            histogram.density = [](double x) { return std::exp(-x * x / 2) / std::sqrt(2 * pi); };
        } else if (report["distribution"] == "exponential") {
            title = tr("Exponential");
            histogram.density = [](double x) { return std::exp(-x); };
        } else if (report["distribution"] == "poisson") {
            const double mean = report["poisson_mean"].toDouble();
            title = tr("Poisson, with mean %L1").arg(mean);
            histogram.density = [mean](double k) {
                return std::pow(mean, k) * std::exp(-mean) / std::tgamma(k + 1);
            };
            histogram.is_discrete = true;
        }
        auto* chart = new HistogramChart(title, std::move(histogram));
        const int place = grid_->count();
        grid_->addLayout(make_titled(title, chart), place / 2, place % 2);
        grid_->setRowStretch(place / 2, 1);
        grid_->setColumnStretch(place % 2, 1);
        if (place == 0) {
            column_->addWidget(chart->legend());
        } else {
            chart->legend()->hide();
        }
    }

private:
    QVBoxLayout* column_ = make_column(space::small, this);
    QGridLayout* grid_ = new QGridLayout;
};

class TriplesView : public RandomView {
public:
    TriplesView() {
        auto* footer = make_row(space::small);
        footer->addWidget(make_line(tr("Drag a cube, or use the arrow keys, to turn both."), "caption"), 1);
        footer->addWidget(align_);
        auto* column = make_column(space::small, this);
        column->addLayout(row_, 1);
        column->addLayout(footer);
    }

    void add(const QJsonObject& report) override {
        const std::vector<double> words = numbers_in(report["words"]);
        const auto coordinate = [&](std::size_t at) { return static_cast<float>(words[at] * 0x1p-32); };
        std::vector<QVector3D> points;
        for (std::size_t at = 0; at + 2 < words.size(); at += 3) {
            points.emplace_back(coordinate(at), coordinate(at + 1), coordinate(at + 2));
        }
        const QString name = report["generator"].toString();
        auto* plot = new TriplePlot(tr("Triples of %1").arg(name), std::move(points),
                                    TriplePlot::along_randus_planes());
        for (TriplePlot* other : findChildren<TriplePlot*>()) {
            connect(plot, &TriplePlot::turned, other, &TriplePlot::set_turn);
            connect(other, &TriplePlot::turned, plot, &TriplePlot::set_turn);
        }
        connect(align_, &QPushButton::clicked, plot,
                [plot] { plot->set_turn(TriplePlot::along_randus_planes()); });
        row_->addLayout(make_titled(name, plot), 1);
    }

private:
    QHBoxLayout* row_ = make_row(space::medium);
    QPushButton* align_ = make_button(tr("Look along the planes"), "align_cubes", "quiet");
};

/// Numbers below 256, as cells from faint to strong.
class Shades : public QWidget {
public:
    Shades(std::vector<double> shades, int columns)
        : shades_(std::move(shades)), columns_(std::max(columns, 1)) {
        setFixedHeight(128);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QImage image(columns_, static_cast<int>(shades_.size()) / columns_, QImage::Format_ARGB32);
        QColor ink = colours().series.at(0);
        for (int at = 0; at < image.width() * image.height(); ++at) {
            ink.setAlpha(static_cast<int>(shades_[at]));
            image.setPixelColor(at % columns_, at / columns_, ink);
        }
        QPainter(this).drawImage(rect(), image);
    }

private:
    std::vector<double> shades_;
    int columns_;
};

class SharedSeedView : public RandomView {
public:
    SharedSeedView() {
        auto* column = make_column(space::tight, this);
        column->addLayout(pictures_);
        column->addWidget(make_line(tr("Each row is what one thread drew."), "caption"));
        column->addSpacing(space::small);
        column->addLayout(make_titled(tr("Error of pi, estimated by 512 threads"), chart_), 1);
        column->addWidget(chart_->legend());
    }

    void add(const QJsonObject& report) override {
        const int line = report["series"] == "shared" ? 1 : 0;
        if (report.contains("shades")) {
            pictures_->addLayout(
                make_titled(names_[line], new Shades(numbers_in(report["shades"]), report["width"].toInt())),
                1);
        } else {
            chart_->add_estimate(line, report["darts"].toDouble(), report["estimate"].toDouble());
        }
    }

private:
    QStringList names_{tr("A stream for each thread"), tr("One seed for all threads")};
    QHBoxLayout* pictures_ = make_row(space::large);
    ErrorChart* chart_ = new ErrorChart(names_);
};

/// A column for each generator.
class BatteryView : public RandomView {
public:
    BatteryView() {
        grid_->setHorizontalSpacing(space::large);
        grid_->setVerticalSpacing(space::page);
        auto* column = make_column(space::small, this);
        column->addWidget(make_scrolling(grid_), 1);
    }

    void add(const QJsonObject& report) override {
        const QString name =
            report["shared_seed"].toBool() ? tr("Shared seed") : report["generator"].toString();
        grid_->setColumnStretch(++column_, 1);
        grid_->addWidget(make_label(name, "reading"), 0, column_);
        int row = 0;
        for (const QJsonValueConstRef entry : report["tests"].toArray()) {
            const QJsonObject test = entry.toObject();
            const double p_value = test["p_value"].toDouble();
            ++row;
            if (column_ == 1) {
                const QString words = test["name"].toString();
                grid_->addWidget(make_label(words.left(1).toUpper() + words.mid(1)), row, 0);
            }
            add_badge(row, test["passed"].toBool(),
                      p_value < 1e-6 ? tr("< 10⁻⁶")
                                     : QLocale().toString(p_value, 'f', p_value < 1e-3 ? 6 : 3));
        }
        const bool passed = report["passed"].toBool();
        add_badge(++row, passed, passed ? tr("Passed") : tr("Failed"))->setObjectName("battery_verdict");
        if (column_ == 1) {
            grid_->addWidget(make_label(tr("Verdict"), "strong"), row, 0);
            grid_->setRowStretch(row + 1, 1);
            grid_->setColumnStretch(0, 1);
        }
    }

private:
    Badge* add_badge(int row, bool passed, const QString& words) {
        auto* badge = new Badge;
        badge->set_status({words, passed ? "tick" : "cross", passed ? Tone::good : Tone::bad});
        grid_->addWidget(badge, row, column_, Qt::AlignLeft);
        return badge;
    }

    QGridLayout* grid_ = new QGridLayout;
    int column_ = 0;
};

/// A row for each generator, whose bars share one scale.
class SpeedView : public RandomView {
public:
    SpeedView() {
        grid_->setHorizontalSpacing(space::page);
        grid_->setVerticalSpacing(space::small);
        make_column(0, this)->addWidget(make_scrolling(grid_));
    }

    void add(const QJsonObject& report) override {
        const double one_thread = report["one_thread"].toDouble();
        const std::array<std::pair<QString, double>, 3> rates{
            {{tr("This PC, one thread"), one_thread},
             {tr("This PC, all %1 threads").arg(report["threads"].toInt()), report["all_threads"].toDouble()},
             {report["on_gpu"].toBool() ? tr("The lab’s GPU") : tr("The lab’s CPU device"),
              report["device"].toDouble()}}};
        QLabel* name = make_label(report["generator"].toString(), "strong");
        name->setContentsMargins(0, row_ == 0 ? 0 : space::page, 0, 0);
        grid_->addWidget(name, row_, 0);
        for (int column = 0; const auto& [caption, rate] : rates) {
            auto* meter = new Meter(caption);
            meter->setObjectName("speed");
            grid_->addWidget(meter, row_ + 1, column);
            grid_->setColumnStretch(column, 1);
            QString reading = tr("%L1 billion a second").arg(rate / 1e9, 0, 'f', rate < 1e10 ? 2 : 0);
            if (column++ > 0) {
                reading = tr("%1 (×%L2)")
                              .arg(reading)
                              .arg(rate / one_thread, 0, 'f', rate < 10 * one_thread ? 1 : 0);
            }
            bars_.push_back({meter, reading, rate});
        }
        grid_->setRowStretch(row_, 0);
        grid_->setRowStretch(row_ += 2, 1);
        const double fastest = std::ranges::max(bars_, {}, &Bar::rate).rate;
        for (const Bar& bar : bars_) {
            bar.meter->set_reading(bar.reading, bar.rate / fastest);
        }
    }

private:
    struct Bar {
        Meter* meter;
        QString reading;
        double rate;
    };

    QGridLayout* grid_ = new QGridLayout;
    int row_ = 0;
    std::vector<Bar> bars_;
};

} // namespace

RandomView* make_random_view(const QString& demo) {
    if (demo == "pi") {
        return new PiView;
    }
    if (demo == "histograms") {
        return new HistogramsView;
    }
    if (demo == "triples") {
        return new TriplesView;
    }
    if (demo == "shared-seed") {
        return new SharedSeedView;
    }
    if (demo == "battery") {
        return new BatteryView;
    }
    return new SpeedView;
}

} // namespace warproom::desktop
