#pragma once

#include "core/home/home.hpp"

#include <QJsonObject>
#include <QObject>

class QProcess;

namespace warproom::desktop {

/// A child `warproom psystem` that reports in lines of JSON.
class SimulatorProcess : public QObject {
    Q_OBJECT

public:
    explicit SimulatorProcess(Home home) : home_(std::move(home)) {}
    ~SimulatorProcess() override;

    bool is_running() const { return process_ != nullptr; }
    /// Abandons the last one first.
    void start(const QStringList& arguments);
    /// Lets a `--paced` one take a step.
    void allow_step();
    /// Ends it without waiting. Nothing more is heard from it.
    void abandon();

signals:
    void reported(const QJsonObject& report);
    /// A line for the person, such as the run's place in the queue.
    void said(const QString& message);
    /// With all that it said since its last report.
    void finished(bool succeeded, const QString& messages);

private:
    void read_reports();
    void read_messages();
    void finish(bool succeeded);

    Home home_;
    QProcess* process_ = nullptr;
    QString messages_;
};

} // namespace warproom::desktop
