#pragma once

#include "app/desktop/lab_link.hpp"
#include "app/desktop/widgets/parts.hpp"

namespace warproom::desktop {

class SignInForm;

/// Fills the window until the hub knows the person: while the lab starts, when it cannot be reached, and
/// for signing in.
class Entrance : public QWidget {
    Q_OBJECT

public:
    explicit Entrance(LabLink& link);

private:
    void show_state();

    LabLink& link_;
    QLabel* title_ = make_paragraph({}, "title");
    QLabel* explanation_ = make_paragraph();
    QPushButton* retry_;
    QPushButton* examine_;
    SignInForm* form_;
};

} // namespace warproom::desktop
