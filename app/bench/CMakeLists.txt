if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_library(same_results SOURCES same_results.cpp)

warproom_program(warproom-bench
  SOURCES bench_rig.cpp classroom.cpp forwarding.cpp loopback_link.cpp main.cpp private_lab.cpp programs.cpp
          psystem.cpp random.cpp
  PRIVATE warproom_lab_access warproom_random warproom_same_results warproom_terminal warproom_transport)
target_sources(warproom-bench PRIVATE hub.cpp hub_crowd.cpp)

warproom_cuda_program(random-probe SOURCES probes/random_probe.cu LINK ${CMAKE_DL_LIBS})
add_dependencies(warproom-bench random-probe)

configure_file(probes/probe.cu ${WARPROOM_SHARE_DIR}/bench/probe.cu COPYONLY)
configure_file(probes/classroom.cu ${WARPROOM_SHARE_DIR}/bench/classroom.cu COPYONLY)
