#include "app/desktop/demos/demo_run.hpp"

#include "app/desktop/widgets/indicators.hpp"
#include "core/home/installation.hpp"

#include <QComboBox>
#include <QFile>
#include <QJsonDocument>

namespace warproom::desktop {
namespace {

constexpr qsizetype kept_messages = 4;

QString program_file(const QString& program, DeviceKind kind) {
    return QFile::decodeName((library_folder() / "programs/").c_str()) + program +
           (kind == DeviceKind::cpu ? "-cpu" : "");
}

} // namespace

DemoRun::DemoRun(LabLink& link, QString program)
    : link_(link), program_(std::move(program)), runner_(link.home()), device_(new QComboBox(this)),
      status_(new Badge), summary_(make_line({}, "muted")),
      stop_(make_button(tr("Stop"), "stop_demo", "", "stop")), detail_(make_paragraph({}, "error")) {
    device_->setObjectName("demo_device");
    device_->setAccessibleName(tr("Device"));
    device_->addItems({tr("A GPU if there is one"), tr("GPU"), tr("CPU device")});
    status_->setObjectName("demo_outcome");
    detail_->setObjectName("demo_detail");
    auto* row = make_row(space::small);
    row->addWidget(status_);
    row->addWidget(summary_, 1);
    row->addWidget(stop_);
    row->addStrut(34); // the same height with and without the button
    auto* column = make_column(space::tight, this);
    column->addLayout(row);
    column->addWidget(detail_);
    stop_->hide();
    detail_->hide();

    connect(&runner_, &ProgramRunner::printed, this, &DemoRun::take_output);
    connect(&runner_, &ProgramRunner::finished, this, &DemoRun::take_status);
    connect(stop_, &QPushButton::clicked, this, &DemoRun::stop);
}

bool DemoRun::is_installed(const QString& program) {
    return QFile::exists(program_file(program, DeviceKind::cuda)) ||
           QFile::exists(program_file(program, DeviceKind::cpu));
}

bool DemoRun::begin() {
    if (std::exchange(running_, true)) {
        return false;
    }
    stopped_ = false;
    destination_.clear();
    unfinished_line_.clear();
    messages_.clear();
    status_->set_status({tr("Running"), "play", Tone::accent});
    summary_->clear();
    detail_->hide();
    stop_->show();
    emit running_changed(true);
    return true;
}

void DemoRun::start_command(const QStringList& words) {
    try {
        if (begin()) {
            runner_.start(Invocation{.words = words});
        }
    } catch (const Failure& failure) {
        end({tr("Could not start"), "warning", Tone::warning}, failure.what());
    }
}

void DemoRun::start(const QStringList& arguments) {
    if (!begin()) {
        return;
    }
    constexpr std::array choices{DevicePreference::automatic, DevicePreference::gpu, DevicePreference::cpu};
    link_.ask(
        api::GetBuildTarget{.device = choices.at(device_->currentIndex())}, this,
        [this, arguments](const api::BuildTarget& target) { launch(target, arguments); },
        [this](const Failure& failure) {
            end({tr("Did not run"), "warning", Tone::warning}, failure.what());
        });
}

void DemoRun::stop() {
    if (running_) {
        stopped_ = true;
        status_->set_status({tr("Stopping"), "stop", Tone::neutral});
        runner_.stop();
    }
}

void DemoRun::launch(const api::BuildTarget& target, const QStringList& arguments) {
    if (stopped_) {
        end(Wording::outcome(Outcome::cancelled), {});
        return;
    }
    destination_ = tr("on %1").arg(text(target.description));
    summary_->setText(destination_);
    try {
        runner_.start(
            {.file = program_file(program_, target.kind),
             .device = target.kind == DeviceKind::cpu ? DevicePreference::cpu : DevicePreference::gpu,
             .arguments = arguments});
    } catch (const Failure& failure) {
        end({tr("Could not start"), "warning", Tone::warning}, failure.what());
    }
}

void DemoRun::take_output(const QByteArray& output) {
    const QList<QByteArray> pieces = output.split('\n');
    unfinished_line_ += pieces.front();
    for (const QByteArray& next : pieces.sliced(1)) {
        const QByteArray line = std::exchange(unfinished_line_, next).trimmed();
        if (const QJsonDocument report = QJsonDocument::fromJson(line); report.isObject()) {
            summary_->setText(destination_);
            emit reported(report.object());
        } else if (!line.isEmpty()) {
            const QString message = QString::fromUtf8(line.left(1000));
            messages_ << (message.startsWith("warproom: ") ? message.section(' ', 1) : message);
            messages_ = messages_.last(std::min(messages_.size(), kept_messages));
            summary_->setText(messages_.last()); // such as the run's place in the queue
        }
    }
}

void DemoRun::take_status(int status) {
    constexpr int not_run = 125;
    take_output("\n");
    if (stopped_) {
        end(Wording::outcome(Outcome::cancelled), {});
    } else if (status == 0) {
        end(Wording::outcome(Outcome::ok), {}, true);
    } else {
        end(status == not_run ? Status{tr("Did not run"), "warning", Tone::warning}
                              : Wording::outcome(Outcome::failed),
            messages_.isEmpty() ? tr("The demo ended with status %1.").arg(status) : messages_.join('\n'));
    }
}

void DemoRun::end(const Status& status, const QString& detail, bool succeeded) {
    running_ = false;
    status_->set_status(status);
    summary_->setText(destination_);
    detail_->setText(detail);
    detail_->setVisible(!detail.isEmpty());
    stop_->hide();
    emit running_changed(false);
    emit finished(succeeded);
}

} // namespace warproom::desktop
