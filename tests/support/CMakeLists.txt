warproom_library(test_support
  SOURCES test_lab.cpp test_service.cpp
  PUBLIC warproom_home warproom_hub_client warproom_process)
# The programs that a TestLab always may start. A test that runs `warproom` adds that dependency itself.
foreach(program warproom-hub warproom-agent warproom-node warproom-worker)
  if(TARGET ${program})
    add_dependencies(warproom_test_support ${program})
  endif()
endforeach()
