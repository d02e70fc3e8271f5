#pragma once

#include "core/home/home.hpp"
#include "core/lab/device_kind.hpp"
#include "core/process/process.hpp"

#include <QJsonObject>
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
    bool check = false;
    QString folder;    ///< empty for the file's own
    QStringList flags; ///< further sources, and the compiler's flags
    QString input;     ///< a file; empty for none
    QString exercise;  ///< the id under which the run is recorded
};

/// Any command of `warproom`.
struct Invocation {
    QStringList words;
    QString folder;
    QString input;
    QString exercise;
    bool answers = false; ///< it is given --json, and its stdout is kept apart
};

/// Runs `warproom WORDS --json` in the background, for as long as `owner` lives. It has failed if it gave no
/// answer, and the message is then the last thing that it said.
void run_errand(const Home& home, const QStringList& words, QObject* owner,
                std::function<void(const QJsonObject&)> done, std::function<void(const QString&)> failed);

/// The last message of `warproom` in `output`, with the lines that follow it.
QString last_message(const QString& output);

/// One `warproom` at a time, as a child process.
class ProgramRunner : public QObject {
    Q_OBJECT

public:
    explicit ProgramRunner(Home home);
    /// Stops a program that is still running.
    ~ProgramRunner() override;

    bool is_running() const { return process_.has_value(); }
    /// Throws Failure when the child cannot be started.
    void start(const RunRequest& request);
    void start(const Invocation& invocation);
    void stop();
    /// Of the last that has finished. Empty if it gave none.
    const QJsonObject& answer() const { return answer_; }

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
    Descriptor answer_file_;
    QJsonObject answer_;
    QSocketNotifier output_watch_{QSocketNotifier::Read};
    QSocketNotifier exit_watch_{QSocketNotifier::Read};
    QTimer kill_timer_;
};

} // namespace warproom::desktop
