#pragma once

#include "app/desktop/models/record_model.hpp"

namespace warproom::desktop {

/// Seconds for each of `Wording::part_names`; empty for a figure that the run's record lacks.
using TimeParts = std::array<std::optional<double>, 5>;
TimeParts time_parts(const RunReport& report);

/// Finished runs.
class RunModel : public RecordModel {
    Q_DECLARE_TR_FUNCTIONS(RunModel)

public:
    enum Column {
        run,
        started,
        person,
        machine,
        program,
        device,
        outcome,
        total,
        queue,
        forwarding,
        gpu,
        host
    };

    explicit RunModel(QObject* parent = nullptr);

    void set_runs(const std::vector<Run>& runs);

private:
    static Cell duration_cell(std::optional<double> seconds);
};

} // namespace warproom::desktop
