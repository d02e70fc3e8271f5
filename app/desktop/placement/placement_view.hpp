#pragma once

#include "app/desktop/lab_link.hpp"
#include "app/desktop/widgets/parts.hpp"
#include "core/protocol/placement/routes.hpp"

namespace warproom::desktop {

class GraphCard;
class TableCard;

/// The latest runs with their predicted and actual times, and why the selected one went where it did.
class PlacementView : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(PlacementView)

public:
    PlacementView(LabLink& link, Role role);

protected:
    void showEvent(QShowEvent* event) override;

private:
    static QString in_words(Reason reason);
    static QString in_words(const Prediction& prediction);

    void fetch();
    void show_table();
    void show_times();
    void show_why();

    LabLink& link_;
    GraphCard* times_;
    GraphCard* why_;
    QLabel* explanation_ = make_paragraph({}, "");
    TableCard* table_;
    std::vector<PlacedRun> placed_;
    QTimer fetch_timer_;
};

} // namespace warproom::desktop
