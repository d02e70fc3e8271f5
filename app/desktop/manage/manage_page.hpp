#pragma once

#include "app/desktop/pages/page.hpp"

namespace warproom::desktop {

/// One entry of the side navigation for all that sets a lab up, with a tab for each page that the role
/// allows.
class ManagePage : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(ManagePage)

public:
    explicit ManagePage(LabLink& link);
};

Page* make_courses_page(LabLink& link);
Page* make_people_page(LabLink& link);
Page* make_timetable_page(LabLink& link);
Page* make_pools_page(LabLink& link);
Page* make_machines_page(LabLink& link);
Page* make_join_codes_page(LabLink& link);

} // namespace warproom::desktop
