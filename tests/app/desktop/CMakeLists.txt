if(NOT TARGET warproom_desktop)
  return()
endif()

warproom_library(window_driver SOURCES window_driver.cpp PUBLIC warproom_desktop warproom_test_support Qt6::Test)
# What a window may start: the embedded lab, and programs on its CPU device.
foreach(part warproom warproom-cpu-compiler cudart)
  if(TARGET ${part})
    add_dependencies(warproom_window_driver ${part})
  endif()
endforeach()

warproom_test(desktop_views PRIVATE warproom_desktop)
warproom_test(desktop_window PRIVATE warproom_window_driver TIMEOUT 600)
