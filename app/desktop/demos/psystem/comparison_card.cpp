#include "app/desktop/demos/psystem/comparison_card.hpp"

#include "app/desktop/demos/psystem/growth_chart.hpp"

#include <QStackedLayout>

#include <span>

namespace warproom::desktop {

ComparisonCard::ComparisonCard(const Home& home)
    : Card(tr("Speed-up by size")), process_(home),
      button_(make_button(tr("Compare CPU with GPU"), "compare_psystem", "quiet")),
      chart_(new GrowthChart("psystem_speed_up", tr("Speed-up over one core, by the number of membranes"))),
      note_(make_line({}, "caption")), stack_(new QStackedLayout) {
    note_->setObjectName("psystem_comparison");
    header().addWidget(button_);
    QLabel* invitation =
        make_paragraph(tr("Decides random formulas with 16 to a million membranes: on one core, "
                          "on all cores, and on your GPU in the lab."));
    invitation->setAlignment(Qt::AlignCenter);
    stack_->addWidget(invitation);
    stack_->addWidget(chart_);
    auto* foot = make_row(space::medium);
    foot->addWidget(chart_->legend());
    foot->addWidget(note_, 1);
    body().addLayout(stack_, 1);
    body().addLayout(foot);

    connect(button_, &QPushButton::clicked, this, &ComparisonCard::toggle);
    connect(&process_, &SimulatorProcess::reported, this, &ComparisonCard::take_report);
    connect(&process_, &SimulatorProcess::said, note_, &QLabel::setText);
    connect(&process_, &SimulatorProcess::finished, this, &ComparisonCard::take_end);
}

void ComparisonCard::toggle() {
    if (process_.is_running()) {
        process_.abandon();
        conclude(tr("Stopped."));
        return;
    }
    contenders_ = {{tr("One core"), {"--device=cpu", "--threads=1"}},
                   {tr("All cores"), {"--device=cpu"}},
                   {tr("GPU"), {"--device=gpu"}}};
    membranes_.clear();
    running_ = 0;
    note_->setToolTip({});
    button_->setText(tr("Stop comparing"));
    show_speed_ups();
    start_next();
}

void ComparisonCard::start_next() {
    note_->setText(tr("%1: starting…").arg(contenders_[running_].name));
    process_.start(QStringList{"scale", "--trace"} + contenders_[running_].arguments);
}

void ComparisonCard::take_report(const QJsonObject& report) {
    contenders_[running_].seconds.push_back(report["simulation_s"].toDouble());
    if (running_ == 0) {
        membranes_.push_back(report["membranes"].toInteger() - 1);
    }
    note_->setText(tr("%1: timed up to %L2 membranes…")
                       .arg(contenders_[running_].name)
                       .arg(report["membranes"].toInteger() - 1));
    gpu_ = report["device"].toString();
    show_speed_ups();
}

void ComparisonCard::take_end(bool succeeded, const QString& messages) {
    const bool is_gpu = running_ + 1 == contenders_.size();
    if (!succeeded) {
        conclude(is_gpu && contenders_.back().seconds.empty() ? tr("No GPU to compare with. %1").arg(messages)
                                                              : messages);
    } else if (is_gpu) {
        const double speed_up = contenders_.front().seconds.back() / contenders_.back().seconds.back();
        conclude(tr("%L1 times one core, on %2").arg(speed_up, 0, 'f', 0).arg(gpu_));
    } else {
        ++running_;
        start_next();
    }
}

void ComparisonCard::conclude(const QString& note) {
    button_->setText(tr("Compare CPU with GPU"));
    note_->setText(note.simplified());
    note_->setToolTip(plain_tooltip(note));
}

void ComparisonCard::show_speed_ups() {
    std::vector<GrowthChart::Line> lines;
    for (const Contender& contender : std::span(contenders_).subspan(1)) {
        GrowthChart::Line line{contender.name};
        for (std::size_t place = 0; place < std::min(contender.seconds.size(), membranes_.size()); ++place) {
            line.values.push_back(contenders_.front().seconds[place] / contender.seconds[place]);
        }
        if (!line.values.empty()) {
            lines.push_back(std::move(line));
        }
    }
    stack_->setCurrentIndex(lines.empty() ? 0 : 1);
    const int places = lines.empty() ? 0 : static_cast<int>(membranes_.size());
    chart_->show_content({std::move(lines), places, QString(u'×'),
                          [this](int place) { return QLocale().toString(membranes_.at(place)); },
                          [this](int place) { return reading(place); }});
}

QString ComparisonCard::reading(int place) const {
    QStringList lines{tr("%L1 membranes").arg(membranes_.at(place))};
    for (const Contender& contender : contenders_) {
        if (place < std::ssize(contender.seconds)) {
            const double seconds = contender.seconds[place];
            lines << tr("%1: %2, speed-up %L3")
                         .arg(contender.name, Wording::duration(seconds))
                         .arg(contenders_.front().seconds[place] / seconds, 0, 'f', 1);
        }
    }
    return lines.join('\n');
}

} // namespace warproom::desktop
