#pragma once

#include "app/desktop/widgets/parts.hpp"

class QButtonGroup;

namespace warproom::desktop {

/// The side navigation, with the theme, the About box and who is signed in at its foot.
class Rail : public QFrame {
    Q_OBJECT

public:
    explicit Rail(const Home& home);

    void clear_entries();
    /// Entries are numbered from 0, and the first nine answer to Ctrl+1 to Ctrl+9.
    void add_entry(const char* name, const QString& icon, const QString& title);
    /// Beside the entry of this name; 0 shows nothing.
    void show_count(const char* name, int count, const QString& meaning);
    /// At the foot. It outlasts the entries.
    QPushButton* add_tool(const char* name, const QString& icon, const QString& title);
    void choose(int entry);
    void show_person(const Person& person, bool may_sign_out);

signals:
    void chosen(int entry);
    void password_chosen();
    void sign_out_chosen();

private:
    QPushButton* make_theme_button(const Home& home);
    void show_about();

    QButtonGroup* buttons_;
    QPushButton* sign_out_;
    QPushButton* password_;
    QVBoxLayout* entries_ = make_column(2);
    QVBoxLayout* tools_ = make_column(2);
    QWidget* person_ = new QWidget;
    QLabel* login_ = make_line({}, "strong");
    QLabel* role_ = make_line({}, "caption");
};

} // namespace warproom::desktop
