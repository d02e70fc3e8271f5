#pragma once

#include "core/home/home.hpp"

#include <QJsonObject>
#include <QProcess>

namespace warproom::desktop {

/// Runs `warproom setup` or `warproom doctor` in a home, and hands on each line of JSON that it prints.
class SetupProcess : public QObject {
    Q_OBJECT

public:
    explicit SetupProcess(const Home& home);
    ~SetupProcess() override;

    void start(const QStringList& arguments);

signals:
    void reported(const QJsonObject& report);
    /// Follows every start. `messages` is what it said on stderr.
    void finished(bool succeeded, const QString& messages);

private:
    QProcess process_;
};

} // namespace warproom::desktop
