#pragma once

#include "app/desktop/lab_link.hpp"
#include "app/desktop/widgets/parts.hpp"

class QLineEdit;

namespace warproom::desktop {

/// Fills the window until the hub knows the person: while the lab starts, when it cannot be reached, and
/// for signing in with a code.
class Entrance : public QWidget {
    Q_OBJECT

public:
    explicit Entrance(LabLink& link);

private:
    void show_state();
    void sign_in();

    LabLink& link_;
    QLabel* title_ = make_paragraph({}, "title");
    QLabel* explanation_ = make_paragraph();
    QPushButton* retry_;
    QWidget* form_ = new QWidget;
    QLineEdit* code_;
    QPushButton* submit_;
    QLabel* error_ = make_paragraph({}, "error");
};

} // namespace warproom::desktop
