if(NOT TARGET warproom_desktop)
  return()
endif()

warproom_test(desktop_views PRIVATE warproom_desktop)
warproom_test(desktop_seat_map PRIVATE warproom_desktop)

# A measurement, not a test: docs/performance.md has its figures.
add_executable(seat_map_bench seat_map_bench.cpp)
target_link_libraries(seat_map_bench PRIVATE warproom_desktop)
set_target_properties(seat_map_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# The rest needs a node, and so the toolkit.
if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_library(window_driver SOURCES window_driver.cpp PUBLIC warproom_desktop warproom_test_support Qt6::Test)
# What a window may start: the embedded lab, and programs on its CPU device.
add_dependencies(warproom_window_driver warproom warproom-cpu-compiler cudart)

warproom_test(desktop_window PRIVATE warproom_window_driver TIMEOUT 600)
warproom_test(desktop_room PRIVATE warproom_window_driver TIMEOUT 600)
warproom_test(desktop_manage PRIVATE warproom_window_driver TIMEOUT 600)

warproom_test(random_demos PRIVATE warproom_window_driver TIMEOUT 600)
add_dependencies(random_demos_test random-numbers-cpu)

warproom_test(psystem_demo PRIVATE warproom_window_driver TIMEOUT 600)
add_dependencies(psystem_demo_test warproom-psystem psystem)

warproom_test(kernels_demo PRIVATE warproom_window_driver TIMEOUT 600)
add_dependencies(kernels_demo_test warproom-kernels)
