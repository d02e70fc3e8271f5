if(NOT TARGET warproom_window_driver)
  return()
endif()

warproom_test(desktop_access SOURCES obstacles.cpp PRIVATE warproom_exercise_folders warproom_window_driver TIMEOUT 600)
add_test(NAME desktop_access_at_high_dpi COMMAND desktop_access_test)
set_tests_properties(desktop_access_at_high_dpi PROPERTIES
  LABELS full TIMEOUT 600 ENVIRONMENT "QT_QPA_PLATFORM=offscreen;QT_SCALE_FACTOR=2")
add_dependencies(desktop_access_test warproom-exercise warproom-setup)
