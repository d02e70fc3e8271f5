#pragma once

#include "core/home/home.hpp"
#include "core/lab/device_kind.hpp"
#include "core/process/process.hpp"

#include <QObject>
#include <QSocketNotifier>
#include <QStringList>
#include <QTimer>

namespace warproom::desktop {

struct Example {
    QString file;
    QString title;
    QString description;
};

/// The first is the one to run on a first start.
std::vector<Example> bundled_examples();

struct RunRequest {
    QString file;
    DevicePreference device = DevicePreference::automatic;
    QStringList arguments;
    bool exclusive = false;
};

/// One `warproom run` at a time, as a child process.
class ProgramRunner : public QObject {
    Q_OBJECT

public:
    explicit ProgramRunner(Home home);
    /// Stops a program that is still running.
    ~ProgramRunner() override;

    bool is_running() const { return process_.has_value(); }
    /// Throws Failure when the child cannot be started.
    void start(const RunRequest& request);
    void stop();

signals:
    /// Both stdout and stderr, in the order of writing.
    void printed(const QByteArray& output);
    /// As a shell reports it.
    void finished(int status);

private:
    bool read_output();
    void finish();

    Home home_;
    std::optional<Process> process_;
    Descriptor terminal_;
    QSocketNotifier output_watch_{QSocketNotifier::Read};
    QSocketNotifier exit_watch_{QSocketNotifier::Read};
    QTimer kill_timer_;
};

} // namespace warproom::desktop
