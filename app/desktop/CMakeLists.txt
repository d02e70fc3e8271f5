if(NOT WARPROOM_WITH_DESKTOP)
  return()
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Charts PrintSupport Svg GLOBAL)

warproom_library(desktop
  SOURCES
    lab_link.cpp
    main_window.cpp
    own_controls.cpp
    program_runner.cpp
    theme.cpp
    wording.cpp
    charts/chart_view.cpp
    charts/split_chart.cpp
    charts/utilisation_chart.cpp
    demos/demo_run.cpp
    demos/demos_page.cpp
    demos/random_charts.cpp
    demos/random_tab.cpp
    demos/random_views.cpp
    demos/triple_plot.cpp
    manage/code_sheet.cpp
    manage/courses_page.cpp
    manage/equipment_pages.cpp
    manage/manage_page.cpp
    manage/people_page.cpp
    manage/roster_dialog.cpp
    manage/timetable_page.cpp
    manage/week_grid.cpp
    models/desk.cpp
    demos/psystem/comparison_card.cpp
    demos/psystem/growth_chart.cpp
    demos/psystem/membrane_view.cpp
    demos/psystem/psystem_tab.cpp
    demos/psystem/simulator_process.cpp
    models/pc_model.cpp
    models/record_model.cpp
    models/run_model.cpp
    pages/entrance.cpp
    pages/home_page.cpp
    pages/lab_dialogs.cpp
    pages/lab_page.cpp
    pages/run_page.cpp
    pages/sign_in_form.cpp
    pages/usage_page.cpp
    room/floor_plan.cpp
    room/hands_card.cpp
    room/map_canvas.cpp
    room/room_actions.cpp
    room/room_view.cpp
    room/seat_map.cpp
    widgets/dialog.cpp
    widgets/indicators.cpp
    widgets/output_view.cpp
    widgets/parts.cpp
    widgets/rail.cpp
    widgets/record_table.cpp
    widgets/run_panel.cpp
    widgets/table_card.cpp
    widgets/tiles.cpp
  PUBLIC Qt6::Widgets Qt6::Charts warproom_lab_access warproom_home warproom_process
  PRIVATE Qt6::PrintSupport Qt6::Svg warproom_formats warproom_statistics)
set_target_properties(warproom_desktop PROPERTIES AUTOMOC ON)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB artwork CONFIGURE_DEPENDS ${resources}/icons/*.svg ${resources}/style/*.qss)
qt_add_resources(warproom_desktop artwork PREFIX / BASE ${resources} FILES ${artwork})

warproom_program(warproom-desktop SOURCES main.cpp PRIVATE warproom_desktop)
