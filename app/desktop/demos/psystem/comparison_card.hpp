#pragma once

#include "app/desktop/demos/psystem/simulator_process.hpp"
#include "app/desktop/widgets/parts.hpp"

class QStackedLayout;

namespace warproom::desktop {

class GrowthChart;

/// Times formulas of growing size on one core, all cores and the GPU, and graphs the speed-ups.
class ComparisonCard : public Card {
    Q_OBJECT

public:
    explicit ComparisonCard(const Home& home);

private:
    struct Contender {
        QString name;
        QStringList arguments;
        std::vector<double> seconds;
    };

    void toggle();
    void start_next();
    void take_report(const QJsonObject& report);
    void take_end(bool succeeded, const QString& messages);
    void conclude(const QString& note);
    void show_speed_ups();
    QString reading(int place) const;

    SimulatorProcess process_;
    std::vector<Contender> contenders_; ///< the others are compared with the first
    std::size_t running_ = 0;
    std::vector<qint64> membranes_;
    QString gpu_;

    QPushButton* button_;
    GrowthChart* chart_;
    QLabel* note_;
    QStackedLayout* stack_;
};

} // namespace warproom::desktop
