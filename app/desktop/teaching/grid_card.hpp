#pragma once

#include "app/desktop/widgets/table_card.hpp"
#include "core/protocol/coursework/routes.hpp"

namespace warproom::desktop {

/// Students by tests. Its columns are those of one version of a release, and a row's id is its person's.
class GridCard : public TableCard {
    Q_DECLARE_TR_FUNCTIONS(GridCard)

public:
    enum Column { student, section, state, mark, first_test };

    explicit GridCard(std::size_t tests);

    void show_grid(const api::Grid& grid, const api::Lab& lab);
};

} // namespace warproom::desktop
