#pragma once

#include "app/desktop/lab_link.hpp"
#include "core/protocol/overhead/routes.hpp"

#include <QCoreApplication>
#include <QPushButton>
#include <QWidget>

namespace warproom::desktop {

class GraphCard;
class TableCard;

/// The paired measurements, against the published lines, and the button that makes another. For instructors.
class MeasuredOverhead : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(MeasuredOverhead)

public:
    explicit MeasuredOverhead(LabLink& link);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void fetch();
    void show_graph();
    void show_table();
    void ask_what_to_measure();

    LabLink& link_;
    api::Measurements known_;
    GraphCard* graph_;
    TableCard* table_;
    QPushButton* measure_;
    QTimer while_running_;
};

} // namespace warproom::desktop
