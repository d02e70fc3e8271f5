warproom_library(compute
  SOURCES cpu_engine.cpp cuda_operation.cpp device.cpp engine.cpp lab_engine.cpp service.cpp wide_copy.cpp
  PUBLIC warproom_failure warproom_matmul warproom_random
  PRIVATE warproom_home warproom_process warproom_sort warproom_transport ${CMAKE_DL_LIBS})
