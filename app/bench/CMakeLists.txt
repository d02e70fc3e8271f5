if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_program(warproom-bench
  SOURCES bench_rig.cpp forwarding.cpp loopback_link.cpp main.cpp programs.cpp same_results.cpp ../cli/output.cpp
  PRIVATE warproom_lab_access warproom_transport Threads::Threads)
target_include_directories(warproom-bench PRIVATE ${PROJECT_BINARY_DIR}/include/app-cli)

configure_file(probes/probe.cu ${WARPROOM_SHARE_DIR}/bench/probe.cu COPYONLY)
