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
