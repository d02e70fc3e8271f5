if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_library(calibrator SOURCES calibrator.cpp PUBLIC warproom_machine)

warproom_program(warproom-calibrate PACKAGE node
  SOURCES cuda.cpp main.cpp opencl.cpp
  PRIVATE warproom_cpu_device warproom_cuda_device warproom_opencl_device Threads::Threads)
