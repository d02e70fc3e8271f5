#pragma once

#include "app/desktop/demos/psystem/simulator_process.hpp"
#include "app/desktop/lab_link.hpp"
#include "app/desktop/widgets/parts.hpp"

#include <QTimer>

class QComboBox;
class QListWidget;

namespace warproom::desktop {

class Badge;
class GrowthChart;
class MembraneView;

/// Steps through a P system. Its first configuration is read on the CPU, so that looking takes no GPU.
class PsystemTab : public QWidget {
    Q_OBJECT

public:
    explicit PsystemTab(LabLink& link);

    /// Adds a .pli or .cnf file to the list, and shows it.
    void open_file(const QString& file);

protected:
    void showEvent(QShowEvent* event) override;

private:
    enum class Phase { reading, ready, simulating, ended };

    QWidget* make_settings_card();
    QWidget* make_membranes_card();
    QWidget* make_history_card();
    void choose_file();

    QStringList arguments() const;
    void restart();
    void toggle_running();
    void ask_for_step();
    void take_report(const QJsonObject& report);
    void take_end(bool succeeded, const QString& messages);
    void show_phase();
    Status ending() const;
    void show_history();

    SimulatorProcess process_;
    Phase phase_ = Phase::reading;
    bool is_running_ = false;
    bool awaits_step_ = false;
    bool has_failed_ = false;
    QJsonObject last_;
    std::vector<double> membranes_; ///< by step
    std::vector<double> objects_;
    QTimer next_step_;
    QTimer next_drawing_;

    QListWidget* models_;
    QComboBox* device_;
    QComboBox* conflicts_;
    QComboBox* pace_;
    QPushButton* run_;
    QPushButton* step_;
    QPushButton* restart_;
    QLabel* title_;
    Badge* status_;
    QLabel* summary_;
    QLabel* mistake_;
    QLabel* environment_;
    MembraneView* view_;
    GrowthChart* history_;
};

} // namespace warproom::desktop
