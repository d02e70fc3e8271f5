#pragma once

#include "app/desktop/demos/demo_run.hpp"

class QGridLayout;
class QStackedLayout;

namespace warproom::desktop {

/// Bitonic sort and matrix multiplication, timed on each of the person's devices and on this PC.
class KernelsTab : public QWidget {
    Q_OBJECT

public:
    explicit KernelsTab(LabLink& link);

private:
    QWidget* make_settings_card();
    QWidget* make_results_card();
    bool sorts() const;
    void show_operation();
    void start();
    void show_results();
    void add_result(const QJsonObject& result, int row);

    DemoRun* run_;
    QComboBox* operation_;
    QComboBox* type_;
    QComboBox* size_;
    QComboBox* where_;
    QPushButton* start_;
    QLabel* title_;
    QLabel* description_;
    QLabel* task_;
    QStackedLayout* views_;
    QGridLayout* grid_;
    std::vector<QJsonObject> results_;
};

} // namespace warproom::desktop
