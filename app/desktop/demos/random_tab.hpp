#pragma once

#include "app/desktop/demos/demo_run.hpp"

class QLineEdit;
class QListWidget;
class QStackedLayout;

namespace warproom::desktop {

class RandomView;

/// The demos of random numbers: a list with their settings, beside what each showed when it last ran.
class RandomTab : public QWidget {
    Q_OBJECT

public:
    explicit RandomTab(LabLink& link);

private:
    QWidget* make_settings_card();
    QWidget* make_results_card();
    void show_demo(int demo);
    void start();
    void take_report(const QJsonObject& report);

    DemoRun* run_;
    QListWidget* list_;
    QComboBox* generator_;
    QLineEdit* seed_;
    QComboBox* samples_;
    QPushButton* start_;
    QLabel* title_;
    QLabel* description_;
    QStackedLayout* views_;
    int last_run_ = -1;
    RandomView* view_ = nullptr; ///< of that run, from its first report on
};

} // namespace warproom::desktop
