#include "app/desktop/study/check_panel.hpp"

#include "app/desktop/study/coursework_wording.hpp"
#include "app/desktop/widgets/indicators.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <QStackedLayout>

namespace warproom::desktop {
namespace {

constexpr qsizetype kept_characters = 16 * 1024;
constexpr std::chrono::milliseconds output_pause{150};

OutputPlace read_place(const QJsonValue& place) {
    return {static_cast<std::size_t>(place["line"].toInteger()), place["text"].toString().toStdString(),
            static_cast<std::size_t>(place["offset"].toInteger()), place["word"].toString().toStdString()};
}

ShownTest read_test(const QJsonObject& test) {
    ShownTest shown{.name = test["name"].toString(),
                    .worth = test["worth"].toDouble(),
                    .result = {.detail = test["detail"].toString().toStdString()},
                    .errors = test["errors"].toString(),
                    .expected = test["expected"].toString(),
                    .output = test["output"].toString()};
    for (int verdict = 0; verdict <= static_cast<int>(Verdict::lab_failure); ++verdict) {
        if (verdict_name(Verdict{verdict}) == test["verdict"].toString().toStdString()) {
            shown.result.verdict = Verdict{verdict};
        }
    }
    if (const QJsonValue difference = test["difference"]; difference.isObject()) {
        shown.result.difference = {read_place(difference["expected"]), read_place(difference["actual"])};
    }
    return shown;
}

} // namespace

CheckPanel::CheckPanel(LabLink& link)
    : link_(link), runner_(link.home()), status_(new Badge), summary_(make_line({}, "muted")),
      stop_(make_button(tr("Stop"), "stop_check", "", "stop")), trouble_(make_paragraph({}, "error")),
      content_(new QStackedLayout), results_(new TestResults) {
    status_->setObjectName("check_outcome");
    summary_->setObjectName("check_summary");
    trouble_->setObjectName("check_trouble");
    header().addWidget(make_label(tr("Tests"), "heading"));
    header().addSpacing(space::tight);
    header().addWidget(status_);
    header().addWidget(summary_, 1);
    header().addWidget(stop_);
    header().addStrut(34);
    content_->addWidget(
        new EmptyState("tick", tr("Not checked yet"),
                       tr("Check runs the visible tests, as often as you like. It hands nothing in.")));
    content_->addWidget(results_);
    body().setSpacing(space::small);
    body().addWidget(trouble_);
    body().addLayout(content_, 1);
    stop_->hide();
    trouble_->hide();

    output_timer_.setSingleShot(true);
    connect(&output_timer_, &QTimer::timeout, this, [this] {
        if (running_test_ < tests_.size() && tests_[running_test_].pending) {
            results_->show_output(running_test_, tests_[running_test_].errors);
        }
    });
    connect(&runner_, &ProgramRunner::printed, this, &CheckPanel::take_output);
    connect(&runner_, &ProgramRunner::finished, this, &CheckPanel::finish);
    connect(&link_, &LabLink::lab_changed, this, &CheckPanel::follow_queue);
    connect(results_, &TestResults::finding_chosen, this, &CheckPanel::finding_chosen);
    connect(stop_, &QPushButton::clicked, this, [this] {
        stopped_ = true;
        status_->set_status({tr("Stopping"), "stop", Tone::neutral});
        runner_.stop();
    });
}

void CheckPanel::start(const QString& folder, bool explain) {
    if (is_running()) {
        return;
    }
    stopped_ = concluded_ = false;
    unfinished_line_.clear();
    said_.clear();
    tests_.clear();
    results_->show_tests({}, {});
    content_->setCurrentWidget(results_);
    summary_->clear();
    trouble_->hide();
    QStringList words{"exercise", "check", folder, "--events"};
    try {
        runner_.start(Invocation{explain ? words << "--explain" : words});
    } catch (const Failure& failure) {
        said_ = failure.what();
        finish();
        return;
    }
    status_->set_status({tr("Checking"), "play", Tone::accent});
    stop_->show();
    stop_->setFocus();
    emit running_changed(true);
}

void CheckPanel::take_output(const QByteArray& output) {
    const QList<QByteArray> pieces = output.split('\n');
    unfinished_line_ += pieces.front();
    for (const QByteArray& next : pieces.sliced(1)) {
        const QByteArray line = std::exchange(unfinished_line_, next);
        if (const QJsonDocument event = QJsonDocument::fromJson(line); event.isObject()) {
            take_event(event.object());
        } else {
            said_ = (said_ + QString::fromUtf8(line) + '\n').right(kept_characters);
        }
    }
}

std::size_t CheckPanel::place_of(const QJsonObject& event) const {
    return std::ranges::find(tests_, event["name"].toString(), &ShownTest::name) - tests_.begin();
}

void CheckPanel::take_event(const QJsonObject& event) {
    const QString kind = event["event"].toString();
    if (kind == "start") {
        for (const auto& name : event["tests"].toArray()) {
            tests_.push_back({.name = name.toString(), .pending = Status{tr("Waiting"), "ring"}});
        }
    } else if (kind == "test" && place_of(event) < tests_.size()) {
        running_test_ = place_of(event);
        tests_[running_test_].pending = Status{tr("Running"), "play", Tone::accent};
        results_->show_tests(tests_, {});
    } else if (kind == "result" && place_of(event) < tests_.size()) {
        tests_[place_of(event)] = read_test(event);
        results_->show_tests(tests_, {});
    } else if (kind == "output" && running_test_ < tests_.size()) {
        QString& printed = tests_[running_test_].errors;
        printed = (printed + event["text"].toString()).right(kept_characters);
        if (!output_timer_.isActive()) {
            output_timer_.start(output_pause);
        }
    } else if (kind == "progress") {
        summary_->setText(event["text"].toString());
    } else if (kind == "done") {
        conclude(event);
    }
}

void CheckPanel::conclude(const QJsonObject& report) {
    concluded_ = true;
    const QString compiler_errors = report["compiler_errors"].toString();
    results_->show_tests(tests_, compiler_errors);
    const auto passed = std::ranges::count_if(
        tests_, [](const ShownTest& test) { return test.result.verdict == Verdict::passed; });
    const QString count = tr("%1 of %2 passed").arg(passed).arg(tests_.size());
    summary_->setText(report["device"].isString() ? tr("%1 on %2").arg(count, report["device"].toString())
                                                  : count);
    if (!compiler_errors.isEmpty()) {
        status_->set_status(CourseworkWording::verdict(Verdict::compile_error));
        summary_->clear();
    } else if (report["points"].isNull()) {
        status_->set_status(CourseworkWording::verdict(Verdict::lab_failure));
    } else {
        status_->set_status(report["passed"].toBool() ? Status{tr("Passed"), "tick", Tone::good}
                                                      : Status{tr("Failed"), "cross", Tone::bad});
    }
}

void CheckPanel::follow_queue() {
    if (!is_running() || stopped_ || concluded_) {
        return;
    }
    const std::vector<QueuedRun>& queue = link_.lab().queue;
    const auto ours = std::ranges::find(queue, link_.identity().person.login, &QueuedRun::person);
    status_->set_status(ours != queue.end() ? Status{tr("Queued"), "clock", Tone::warning}
                                            : Status{tr("Checking"), "play", Tone::accent});
    if (ours != queue.end()) {
        summary_->setText(Wording::wait(*ours));
    }
}

void CheckPanel::finish() {
    take_output("\n");
    if (!concluded_) {
        for (ShownTest& test : tests_) {
            if (test.pending) {
                test.pending = Status{tr("No result"), "ring"};
            }
        }
        results_->show_tests(tests_, {});
        status_->set_status(stopped_ ? Wording::outcome(Outcome::cancelled)
                                     : Status{tr("Did not run"), "warning", Tone::warning});
        summary_->clear();
        trouble_->setText(last_message(said_));
        trouble_->setVisible(!stopped_);
    }
    if (stop_->hasFocus()) {
        results_->setFocus();
    }
    stop_->hide();
    emit running_changed(false);
}

} // namespace warproom::desktop
