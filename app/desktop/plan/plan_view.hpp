#pragma once

#include "app/desktop/lab_link.hpp"
#include "app/desktop/widgets/parts.hpp"

class QComboBox;
class QLineEdit;

namespace warproom::planning {
struct Question;
} // namespace warproom::planning

namespace warproom::desktop {

class PlanResults;

/// `warproom plan` as a form, which is answered as it is filled in.
class PlanView : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(PlanView)

public:
    explicit PlanView(LabLink& link);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Field {
        const char* setting;
        QString caption;
        QWidget* frame = nullptr;
        QLineEdit* edit = nullptr;
    };
    using Runs = std::shared_ptr<std::vector<Run>>;

    QWidget* make_form();
    void add_fields(QVBoxLayout& form, const QString& heading, std::initializer_list<Field> fields);
    bool is_recorded() const;
    /// Throws Failure (bad_input).
    planning::Question read_question() const;

    void start_over();
    void ask();
    void fetch_runs(api::ListRuns request, int days, const Runs& runs);
    void work_out(const planning::Question& question);

    LabLink& link_;
    QComboBox* source_;
    std::vector<Field> fields_;
    PlanResults* results_;
    QTimer typing_;
    int edition_ = 0; ///< of the form; an answer to an earlier one is dropped
    Runs runs_;
    int runs_days_ = 0;
    std::jthread planner_;
};

} // namespace warproom::desktop
