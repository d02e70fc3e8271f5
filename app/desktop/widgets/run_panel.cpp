#include "app/desktop/widgets/run_panel.hpp"

#include "app/desktop/models/run_model.hpp"
#include "app/desktop/timeline/timeline_dialog.hpp"
#include "app/desktop/widgets/indicators.hpp"
#include "app/desktop/widgets/output_view.hpp"
#include "core/lab/language.hpp"

#include <QFileInfo>
#include <QPainter>
#include <QPainterPath>
#include <QStackedLayout>

namespace warproom::desktop {

/// One run's time as a bar from left to right, over the figures.
class SplitBar : public QWidget {
public:
    SplitBar()
        : caption_(make_label(RunPanel::tr("Where the time went"), "strong")),
          figures_(make_row(space::large + 2)) {
        setObjectName("split_bar");
        auto* column = make_column(0, this);
        column->addWidget(caption_);
        column->addSpacing(bar_height + 2 * space::small);
        column->addLayout(figures_);
    }

    void set_report(const RunReport& report) {
        parts_ = time_parts(report);
        total_ = report.wall_s.value_or(0);
        clear_layout(*figures_);
        const QStringList names = Wording::part_names();
        QStringList spoken;
        for (int part = 0; part < names.size(); ++part) {
            if (parts_.at(part)) {
                spoken << RunPanel::tr("%1 %2").arg(names[part], Wording::duration(parts_.at(part)));
                figures_->addWidget(make_part_entry(part, spoken.last()));
            }
        }
        figures_->addStretch();
        setAccessibleName(spoken.join(", "));
        setVisible(total_ > 0);
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.translate(0, caption_->height() + space::small);
        QPainterPath whole;
        whole.addRoundedRect(QRectF(0, 0, width(), bar_height), 5, 5);
        double left = 0;
        for (std::size_t part = 0; part < parts_.size(); ++part) {
            const double length = parts_.at(part).value_or(0) / total_ * width();
            QPainterPath piece;
            piece.addRect(left, 0, length > 3 ? length - 1 : length, bar_height);
            painter.fillPath(whole.intersected(piece), colours().parts.at(part));
            left += length;
        }
    }

private:
    static constexpr int bar_height = 16;

    QLabel* caption_;
    QHBoxLayout* figures_;
    TimeParts parts_;
    double total_ = 0;
};

RunPanel::RunPanel(LabLink& link, const QString& advice)
    : link_(link), runner_(link.home()), status_(new Badge), summary_(make_line({}, "muted")),
      stop_(make_button(tr("Stop"), "stop", "", "stop")),
      timeline_(make_button(tr("Timeline"), "show_timeline", "quiet", "timeline")),
      content_(new QStackedLayout), output_(new OutputView),
      overflow_(make_paragraph(tr("Only the newest output is kept. To keep it all, use “warproom run” in a "
                                  "terminal and send it to a file."),
                               "caption")),
      detail_(make_paragraph({}, "error")), split_(new SplitBar) {
    status_->setObjectName("outcome");
    summary_->setObjectName("summary");
    detail_->setObjectName("detail");
    header().addWidget(make_label(tr("Output"), "heading"));
    header().addSpacing(space::tight);
    header().addWidget(status_);
    header().addWidget(summary_, 1);
    header().addWidget(stop_);
    header().addWidget(timeline_);
    header().addStrut(34); // the same height with and without the button
    content_->addWidget(new EmptyState("terminal", tr("Nothing has run yet"), advice));
    content_->addWidget(output_);
    body().addLayout(content_, 1);
    for (QWidget* later : std::initializer_list<QWidget*>{findings_, overflow_, detail_, split_}) {
        body().addWidget(later);
        later->hide();
    }
    stop_->hide();
    timeline_->hide();

    connect(timeline_, &QPushButton::clicked, this,
            [this] { show_timeline(link_.home(), record_.value(), this); });
    connect(findings_, &FindingList::chosen, this, &RunPanel::finding_chosen);
    connect(&runner_, &ProgramRunner::printed, output_, &OutputView::add);
    connect(&runner_, &ProgramRunner::finished, this, &RunPanel::finish);
    connect(output_, &OutputView::overflowed, overflow_, &QWidget::show);
    connect(&link_, &LabLink::runs_changed, this, &RunPanel::follow_record);
    connect(&link_, &LabLink::lab_changed, this, &RunPanel::follow_queue);
    connect(stop_, &QPushButton::clicked, this, [this] {
        stopped_ = true;
        status_->set_status({tr("Stopping"), "stop", Tone::neutral});
        runner_.stop();
    });
}

void RunPanel::start(const RunRequest& request) {
    if (is_running()) {
        return;
    }
    program_ = QFileInfo(request.file).fileName();
    for (const std::vector<Run>* known : {&link_.runs(), &link_.lab().running}) {
        for (const Run& run : *known) {
            newest_before_ = std::max(newest_before_, run.id);
        }
    }
    for (const QueuedRun& run : link_.lab().queue) {
        newest_before_ = std::max(newest_before_, run.id);
    }
    stopped_ = false;
    is_checked_ = request.check;
    record_.reset();
    ++starts_;
    output_->begin();
    content_->setCurrentWidget(output_);
    summary_->setText(program_);
    overflow_->hide();
    detail_->hide();
    split_->hide();
    timeline_->hide();
    findings_->hide();
    try {
        runner_.start(request);
    } catch (const Failure& failure) {
        status_->set_status({tr("Could not start"), "warning", Tone::warning});
        detail_->setText(failure.what());
        detail_->show();
        return;
    }
    status_->set_status({tr("Running"), "play", Tone::accent});
    stop_->show();
    stop_->setFocus();
    emit running_changed(true);
}

void RunPanel::follow_queue() {
    if (!is_running() || stopped_) {
        return;
    }
    const std::vector<QueuedRun>& queue = link_.lab().queue;
    const auto ours = std::ranges::find_if(queue, [this](const QueuedRun& run) {
        return run.id > newest_before_ && run.person == link_.identity().person.login &&
               is_run_of(program_.toStdString(), run.program);
    });
    const bool waits = ours != queue.end();
    status_->set_status(waits ? Status{tr("Queued"), "clock", Tone::warning}
                              : Status{tr("Running"), "play", Tone::accent});
    summary_->setText(waits ? program_ + "  ·  " + Wording::wait(*ours) : program_);
}

// The exit status gives a first verdict; the hub's record then gives the true one, and the times.
void RunPanel::finish(int status) {
    constexpr int not_run = 125;
    exit_status_ = status;
    output_->flush();
    findings_->show_findings(output_->toPlainText());
    summary_->setText(program_);
    if (stopped_) {
        status_->set_status(Wording::outcome(Outcome::cancelled));
    } else if (status == not_run) {
        status_->set_status({tr("Did not run"), "warning", Tone::warning});
    } else {
        status_->set_status(Wording::outcome(status == 0 ? Outcome::ok : Outcome::failed));
    }
    if (stop_->hasFocus()) {
        output_->setFocus();
    }
    stop_->hide();
    find_record();
    emit running_changed(false);
}

bool RunPanel::is_ours(const Run& run) const {
    return run.id > newest_before_ && run.report && run.person == link_.identity().person.login &&
           is_run_of(program_.toStdString(), run.program);
}

// `warproom run` has reported to the hub by the time it returns. A refused run has no record.
void RunPanel::find_record() {
    const auto on_reply = [this, start = starts_](const api::Runs& reply) {
        const auto run = std::find_if(reply.runs.rbegin(), reply.runs.rend(),
                                      [this](const Run& each) { return is_ours(each); });
        if (start == starts_ && run != reply.runs.rend()) {
            record_ = run->id;
            show_record(*run);
        }
    };
    link_.ask(api::ListRuns{.last = LabLink::kept_runs}, this, on_reply, [](const Failure&) {});
}

// The node's figures may reach the hub after the launcher's.
void RunPanel::follow_record() {
    const Run* run = record_ ? find_by_id(link_.runs(), *record_) : nullptr;
    if (run != nullptr && run->report) {
        show_record(*run);
    }
}

void RunPanel::show_record(const Run& run) {
    RunReport report = *run.report;
    // A Java program's record ends with its use of the device, and the program may still fail.
    if (text(run.program) != program_ && report.outcome == Outcome::ok && exit_status_ != 0) {
        report.outcome = stopped_ ? Outcome::cancelled : Outcome::failed;
        report.exit_code = exit_status_;
    }
    // The record is of the program, which may have ended well in spite of its mistakes.
    const bool has_mistakes = is_checked_ && report.outcome == Outcome::ok && findings_->has_errors();
    status_->set_status(has_mistakes ? Status{tr("Has mistakes"), "cross", Tone::bad}
                                     : Wording::outcome(report.outcome));
    QStringList facts{run.device ? tr("%1 on %2").arg(program_, text(*run.device)) : program_};
    if (report.wall_s) {
        facts << Wording::duration(report.wall_s);
    }
    if (report.outcome == Outcome::failed && report.exit_code) {
        facts << tr("exit status %1").arg(*report.exit_code);
    }
    summary_->setText(facts.join("  ·  "));
    detail_->setText(text(report.detail));
    detail_->setVisible(!report.detail.empty());
    split_->set_report(report);
    timeline_->setVisible(has_timeline(link_.home(), run));
}

} // namespace warproom::desktop
