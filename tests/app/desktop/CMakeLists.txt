if(NOT TARGET warproom_desktop)
  return()
endif()

warproom_test(desktop_views PRIVATE warproom_desktop)

# The rest needs a node, and so the toolkit.
if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_library(window_driver SOURCES window_driver.cpp PUBLIC warproom_desktop warproom_test_support Qt6::Test)
# What a window may start: the embedded lab, and programs on its CPU device.
add_dependencies(warproom_window_driver warproom warproom-cpu-compiler cudart)

warproom_test(desktop_window PRIVATE warproom_window_driver TIMEOUT 600)
