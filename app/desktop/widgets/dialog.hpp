#pragma once

#include "app/desktop/lab_link.hpp"
#include "app/desktop/widgets/parts.hpp"

#include <QDialog>

class QComboBox;
class QLineEdit;
class QListWidget;
class QSpinBox;

namespace warproom::desktop {

/// A heading, a body, room for an error and a row of buttons. It deletes itself when it is closed.
class Dialog : public QDialog {
    Q_DECLARE_TR_FUNCTIONS(Dialog)

public:
    struct Tick {
        QString words;
        qlonglong id = 0;
        bool ticked = false;
    };

    Dialog(const QString& title, const char* name, QWidget* parent, int width = 480);

    /// Asks before an act that cannot be undone. `loss` says what goes, and what stays.
    static void confirm(QWidget* parent, const QString& question, const QString& loss, const QString& verb,
                        const std::function<void(Dialog&)>& act);

    QVBoxLayout& body() { return *body_; }
    /// What is added goes to the right; what is inserted first goes to the left.
    QHBoxLayout& buttons() { return *buttons_; }

    /// Fields go into the body under their caption, or side by side if `row` is given.
    void add_field(const QString& caption, const char* name, QWidget* field, QBoxLayout* row = nullptr);
    QLineEdit* add_text(const QString& caption, const char* name, const QString& value = {},
                        const QString& hint = {});
    QComboBox* add_choice(const QString& caption, const char* name, QBoxLayout* row = nullptr);
    /// Offers `choices`, and takes any other text too.
    QLineEdit* add_text_or_choice(const QString& caption, const char* name, const QStringList& choices,
                                  const QString& value);
    QSpinBox* add_number(const QString& caption, const char* name, int value, int least, int most,
                         QBoxLayout* row = nullptr);
    QListWidget* add_ticks(const QString& caption, const char* name, const std::vector<Tick>& ticks);
    static std::vector<qlonglong> ticked_ids(const QListWidget& list);
    QHBoxLayout* add_row();
    void add_note(const QString& words);

    void add_close_button(const QString& words);
    /// Adds Cancel and the button that Enter presses, and opens the dialog.
    QPushButton* open_with(const QString& verb, const std::function<void()>& act,
                           const char* look = "primary");
    void show_error(const QString& message);
    /// Meanwhile the main button does nothing. An error ends it.
    void set_waiting(bool waiting);

    /// Closes the dialog when the hub has agreed to all. When it refuses, what was typed stays.
    template <class Request>
    void submit(LabLink& link, std::vector<Request> requests,
                std::function<void(typename Request::Reply)> then = {}) {
        set_waiting(true);
        const auto on_reply = [this, then = std::move(then)](typename Request::Reply reply) {
            accept();
            if (then) {
                then(std::move(reply));
            }
        };
        link.change(std::move(requests), this, on_reply,
                    [this](const Failure& failure) { show_error(failure.what()); });
    }
    template <class Request>
    void submit(LabLink& link, Request request, std::function<void(typename Request::Reply)> then = {}) {
        submit(link, std::vector{std::move(request)}, std::move(then));
    }

private:
    QVBoxLayout* body_ = make_column(space::medium);
    QHBoxLayout* buttons_ = make_row(space::small);
    QLabel* error_ = make_paragraph({}, "error");
    bool waiting_ = false;
};

/// What was typed, without the spaces around it.
std::string typed(const QLineEdit& field);

} // namespace warproom::desktop
