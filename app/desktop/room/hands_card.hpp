#pragma once

#include "app/desktop/lab_link.hpp"
#include "app/desktop/widgets/parts.hpp"

namespace warproom::desktop {

/// Who has asked for help, the longest waiting first. Hidden while nobody has.
class HandsCard : public Card {
    Q_DECLARE_TR_FUNCTIONS(HandsCard)

public:
    HandsCard(LabLink& link, std::function<void(MachineId)> show_pc);

    void refresh();

private:
    struct Row {
        QWidget* whole;
        QLabel* who;
        QLabel* facts;
        QPushButton* show;
    };

    void add_row();

    LabLink& link_;
    std::function<void(MachineId)> show_pc_;
    std::vector<RaisedHand> hands_; ///< one for each row in view
    std::vector<Row> rows_;
    QVBoxLayout* column_ = make_column(space::small);
    QWidget* list_ = make_scrolling(column_);
    QLabel* count_ = make_label({}, "caption");
};

} // namespace warproom::desktop
