if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

set(tested loopback_link.cpp relay.cpp same_results.cpp)
warproom_library(bench_parts SOURCES ${tested} PUBLIC warproom_transport)

warproom_find_sources(${tested})
warproom_program(warproom-bench PACKAGE node
  SOURCES ${sources}
  PRIVATE warproom_bench_parts warproom_cli_words warproom_compute warproom_formats warproom_lab_access
          warproom_random warproom_statistics warproom_store warproom_terminal)

warproom_cuda_program(random-probe SOURCES probes/random_probe.cu LINK ${CMAKE_DL_LIBS})
set(workloads ${PROJECT_SOURCE_DIR}/gpu/workloads)
warproom_cuda_program(kernels-probe
  SOURCES probes/kernels_probe.cu ${workloads}/matmul/matmul.cu ${workloads}/sort/sort.cu LINK ${CMAKE_DL_LIBS})
add_dependencies(warproom-bench random-probe kernels-probe)
if(WARPROOM_WITH_JAVA)
  warproom_jar(sort-times ${WARPROOM_SHARE_DIR}/bench/sort-times.jar SOURCES probes/SortTimes.java)
  set_property(GLOBAL APPEND PROPERTY WARPROOM_INSTALLED_TARGETS sort-times)
endif()

configure_file(probes/probe.cu ${WARPROOM_SHARE_DIR}/bench/probe.cu COPYONLY)
configure_file(probes/timings.cu ${WARPROOM_SHARE_DIR}/bench/timings.cu COPYONLY)
configure_file(probes/classroom.cu ${WARPROOM_SHARE_DIR}/bench/classroom.cu COPYONLY)
