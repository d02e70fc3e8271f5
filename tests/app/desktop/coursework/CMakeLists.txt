if(NOT TARGET warproom_desktop)
  return()
endif()

warproom_test(coursework_views PRIVATE warproom_desktop)

# The rest needs a node, and so the toolkit.
if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_test(desktop_week PRIVATE warproom_window_driver TIMEOUT 900)
add_dependencies(desktop_week_test warproom-exercise warproom-job)

add_test(NAME desktop_whole_week COMMAND desktop_week_test)
set_tests_properties(desktop_whole_week PROPERTIES LABELS full TIMEOUT 900
  ENVIRONMENT "WARPROOM_TEST_FULL=1;QT_QPA_PLATFORM=offscreen")

warproom_test(desktop_languages PRIVATE warproom_window_driver LABELS full TIMEOUT 900)
add_dependencies(desktop_languages_test warproom-exercise warproom-job warproom-opencl)
if(WARPROOM_WITH_JAVA)
  add_dependencies(desktop_languages_test warproom-jar warproom-kernels)
endif()
