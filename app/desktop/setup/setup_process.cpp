#include "app/desktop/setup/setup_process.hpp"

#include "core/failure/failure.hpp"
#include "core/home/installation.hpp"

#include <QFile>
#include <QJsonDocument>

namespace warproom::desktop {

SetupProcess::SetupProcess(const Home& home) {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    if (home.root()) {
        environment.insert(home_variable, QFile::decodeName(home.root()->c_str()));
    }
    process_.setProcessEnvironment(environment);
    process_.setStandardInputFile(QProcess::nullDevice());
    connect(&process_, &QProcess::readyReadStandardOutput, this, [this] {
        while (process_.canReadLine()) {
            emit reported(QJsonDocument::fromJson(process_.readLine()).object());
        }
    });
    connect(&process_, &QProcess::finished, this, [this](int code, QProcess::ExitStatus status) {
        emit finished(status == QProcess::NormalExit && code == 0,
                      QString::fromUtf8(process_.readAllStandardError()).remove("warproom: ").trimmed());
    });
    connect(&process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart) {
            emit finished(false, process_.errorString());
        }
    });
}

SetupProcess::~SetupProcess() {
    process_.disconnect(this);
    process_.kill();
    process_.waitForFinished(1000);
}

void SetupProcess::start(const QStringList& arguments) {
    try {
        process_.start(QFile::decodeName(installed_program("warproom-setup").c_str()), arguments);
    } catch (const Failure& failure) {
        emit finished(false, failure.what());
    }
}

} // namespace warproom::desktop
