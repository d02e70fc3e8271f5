#pragma once

#include "app/desktop/lab_link.hpp"
#include "app/desktop/program_runner.hpp"
#include "app/desktop/widgets/parts.hpp"

#include <QJsonObject>

class QComboBox;

namespace warproom::desktop {

class Badge;

/// Runs one of the programs that `warproom_cuda_program` builds, through `warproom run`, and shows how that
/// goes: state, device, Stop, and the reason for a failure. The program reports in lines that each hold one
/// JSON object; any other line is a message for the person.
class DemoRun : public QWidget {
    Q_OBJECT

public:
    DemoRun(LabLink& link, QString program);

    static bool is_installed(const QString& program);

    /// Chooses between a GPU and the CPU device. For the tab to place among its settings.
    QComboBox* device_choice() const { return device_; }

    bool is_running() const { return running_; }
    /// Takes the program's build for whichever kind of device the run will get.
    void start(const QStringList& arguments);
    /// In place of the program: `warproom WORDS`, which finds its own devices and reports in the same way.
    void start_command(const QStringList& words);
    void stop();

signals:
    void running_changed(bool running);
    void reported(const QJsonObject& report);
    /// Follows every start, after the last report.
    void finished(bool succeeded);

private:
    /// False if it is running already.
    bool begin();
    void launch(const api::BuildTarget& target, const QStringList& arguments);
    void take_output(const QByteArray& output);
    void take_status(int status);
    void end(const Status& status, const QString& detail, bool succeeded = false);

    LabLink& link_;
    QString program_;
    ProgramRunner runner_;
    bool running_ = false;
    bool stopped_ = false;
    QString destination_;
    QByteArray unfinished_line_;
    QStringList messages_;

    QComboBox* device_;
    Badge* status_;
    QLabel* summary_;
    QPushButton* stop_;
    QLabel* detail_;
};

} // namespace warproom::desktop
