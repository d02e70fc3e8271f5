#include "app/desktop/demos/psystem/simulator_process.hpp"

#include "core/failure/failure.hpp"
#include "core/home/installation.hpp"

#include <QFile>
#include <QJsonDocument>
#include <QProcess>
#include <QTimer>

namespace warproom::desktop {
namespace {

constexpr int stop_grace_ms = 3000;
constexpr qsizetype longest_messages = 2000;

} // namespace

SimulatorProcess::~SimulatorProcess() {
    abandon();
    for (QProcess* ending : findChildren<QProcess*>()) {
        ending->waitForFinished(stop_grace_ms);
    }
}

void SimulatorProcess::start(const QStringList& arguments) {
    abandon();
    messages_.clear();
    process_ = new QProcess(this);
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    if (home_.root()) {
        environment.insert(home_variable,
                           QFile::decodeName(std::filesystem::absolute(*home_.root()).c_str()));
    }
    process_->setProcessEnvironment(environment);
    connect(process_, &QProcess::readyReadStandardOutput, this, &SimulatorProcess::read_reports);
    connect(process_, &QProcess::readyReadStandardError, this, &SimulatorProcess::read_messages);
    connect(process_, &QProcess::finished, this, [this](int code, QProcess::ExitStatus status) {
        finish(status == QProcess::NormalExit && code == 0);
    });
    connect(process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart) {
            messages_ = process_->errorString();
            finish(false);
        }
    });
    try {
        process_->start(QFile::decodeName(installed_program("warproom-psystem").c_str()), arguments);
    } catch (const Failure& failure) {
        messages_ = failure.what();
        finish(false);
    }
}

void SimulatorProcess::allow_step() {
    if (process_ != nullptr) {
        process_->write("\n");
    }
}

void SimulatorProcess::abandon() {
    QProcess* ending = std::exchange(process_, nullptr);
    if (ending == nullptr) {
        return;
    }
    ending->disconnect(this);
    if (ending->state() == QProcess::NotRunning) {
        ending->deleteLater();
        return;
    }
    connect(ending, &QProcess::finished, ending, &QObject::deleteLater);
    ending->terminate();
    QTimer::singleShot(stop_grace_ms, ending, &QProcess::kill);
}

void SimulatorProcess::read_reports() {
    // Whoever hears a report may abandon the process.
    for (const QProcess* reading = process_; process_ == reading && process_->canReadLine();) {
        messages_.clear();
        emit reported(QJsonDocument::fromJson(process_->readLine()).object());
    }
}

void SimulatorProcess::read_messages() {
    const QString words = QString::fromUtf8(process_->readAllStandardError()).remove("warproom: ");
    messages_ = (messages_ + words).right(longest_messages);
    emit said(words.trimmed().section('\n', -1));
}

void SimulatorProcess::finish(bool succeeded) {
    abandon();
    const bool is_silent = !succeeded && messages_.isEmpty();
    emit finished(succeeded,
                  is_silent ? tr("The simulator ended unexpectedly. Try again.") : messages_.trimmed());
}

} // namespace warproom::desktop
