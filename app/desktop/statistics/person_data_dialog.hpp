#pragma once

#include "app/desktop/widgets/dialog.hpp"

namespace warproom::desktop {

/// For an admin to export or erase all that the lab holds of one person.
class PersonDataDialog : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(PersonDataDialog)

public:
    PersonDataDialog(LabLink& link, QWidget* parent);

private:
    void export_data();
    void erase_data();

    LabLink& link_;
    QLineEdit* login_;
};

} // namespace warproom::desktop
