if(NOT WARPROOM_WITH_DESKTOP)
  return()
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Charts PrintSupport Svg GLOBAL)

warproom_find_sources(main.cpp)
warproom_library(desktop
  SOURCES ${sources}
  PUBLIC Qt6::Widgets Qt6::Charts warproom_lab_access warproom_home warproom_process
  PRIVATE Qt6::PrintSupport Qt6::Svg warproom_formats warproom_statistics)
set_target_properties(warproom_desktop PROPERTIES AUTOMOC ON)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB artwork CONFIGURE_DEPENDS ${resources}/icons/*.svg ${resources}/style/*.qss)
qt_add_resources(warproom_desktop artwork PREFIX / BASE ${resources} FILES ${artwork})

warproom_program(warproom-desktop PACKAGE desktop SOURCES main.cpp PRIVATE warproom_desktop)
