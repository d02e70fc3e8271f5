#pragma once

#include "app/desktop/lab_link.hpp"
#include "app/desktop/widgets/table_card.hpp"

namespace warproom::desktop {

/// The person's newest runs, each with its timeline.
class OwnRuns : public TableCard {
    Q_DECLARE_TR_FUNCTIONS(OwnRuns)

public:
    /// With `exercise`, only those of it.
    OwnRuns(LabLink& link, std::optional<std::string> exercise);

protected:
    void showEvent(QShowEvent* /*event*/) override { refresh(); }

private:
    void refresh();
    void open(RunId id);

    LabLink& link_;
    std::optional<std::string> exercise_;
};

} // namespace warproom::desktop
