#pragma once

#include "app/desktop/lab_link.hpp"
#include "app/desktop/program_runner.hpp"
#include "app/desktop/study/test_results.hpp"
#include "app/desktop/widgets/parts.hpp"

namespace warproom::desktop {

class Badge;

/// Runs `warproom exercise check`, and shows each test as it goes.
class CheckPanel : public Card {
    Q_OBJECT

public:
    explicit CheckPanel(LabLink& link);

    bool is_running() const { return runner_.is_running(); }
    void start(const QString& folder, bool explain);

signals:
    void running_changed(bool running);
    void finding_chosen(const warproom::desktop::Finding& finding);

private:
    void take_output(const QByteArray& output);
    void take_event(const QJsonObject& event);
    void conclude(const QJsonObject& report);
    void follow_queue();
    void finish();
    std::size_t place_of(const QJsonObject& event) const;

    LabLink& link_;
    ProgramRunner runner_;
    QByteArray unfinished_line_;
    QString said_;
    std::vector<ShownTest> tests_;
    std::size_t running_test_ = 0;
    bool stopped_ = false;
    bool concluded_ = false;
    QTimer output_timer_;

    Badge* status_;
    QLabel* summary_;
    QPushButton* stop_;
    QLabel* trouble_;
    QStackedLayout* content_;
    TestResults* results_;
};

} // namespace warproom::desktop
