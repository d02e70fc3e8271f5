#pragma once

#include "app/desktop/widgets/dialog.hpp"
#include "core/lab/coursework/records.hpp"

#include <QTimeZone>

class QCheckBox;
class QDateTimeEdit;
class QDoubleSpinBox;

namespace warproom::desktop {

/// A time by the lab's clocks, under a box that says whether there is one.
class TimeField : public QWidget {
public:
    /// `suggestion` is shown while there is none. The box is named `name` and "_set".
    TimeField(const QString& caption, const char* name, const api::Lab& lab, Timestamp suggestion);

    std::optional<Timestamp> time() const;
    void set_time(std::optional<Timestamp> time);
    /// Ticks the box.
    void require();

private:
    void show_time(Timestamp time);

    QTimeZone zone_;
    QCheckBox* is_set_;
    QDateTimeEdit* edit_;
    Timestamp shown_ = 0;
    QDateTime shown_as_;
};

/// The fields of one set of terms, apart from its section.
class TermsForm : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(TermsForm)

public:
    explicit TermsForm(const LabLink& link);

    /// Throws Failure for an exam without PCs, which would be open everywhere.
    Terms terms() const;
    void set_terms(const Terms& terms);

private:
    QWidget* make_exam_part(const api::Lab& lab);

    TimeField* opens_;
    TimeField* due_;
    TimeField* closes_;
    QDoubleSpinBox* penalty_;
    QCheckBox* exam_;
    QListWidget* pcs_;
};

/// A list of boxes that flow from left to right.
QListWidget* make_tick_list(const char* name, int rows);
void fill_tick_list(QListWidget& list, const std::vector<Dialog::Tick>& ticks);

} // namespace warproom::desktop
