#pragma once

#include "app/desktop/lab_link.hpp"
#include "app/desktop/widgets/parts.hpp"

class QCheckBox;
class QLineEdit;

namespace warproom::desktop {

class SignInForm : public QWidget {
    Q_OBJECT

public:
    enum class Way { password, first_code, sign_in_code };

    explicit SignInForm(LabLink& link);

    void show_way(Way way);
    /// Leaves nothing for the next person at this PC.
    void clear();

private:
    /// The field's parent holds it with its caption.
    QLineEdit* add_field(const char* name, const QString& caption, const QString& hint, bool secret = false);
    void add_way(const char* name, const QString& words, Way way);
    void submit();
    void refuse(const QString& message);

    LabLink& link_;
    Way way_ = Way::password;
    QVBoxLayout* column_ = make_column(space::small, this);
    QLineEdit* login_;
    QLineEdit* password_;
    QLineEdit* first_code_;
    QLineEdit* new_password_;
    QLineEdit* repeated_;
    QLineEdit* code_;
    QCheckBox* keep_;
    QLabel* error_ = make_paragraph({}, "error");
    QPushButton* submit_;
    QHBoxLayout* ways_ = make_row(0);
    std::vector<std::pair<Way, QPushButton*>> way_buttons_;
};

} // namespace warproom::desktop
