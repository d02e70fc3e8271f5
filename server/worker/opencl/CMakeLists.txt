if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_library(opencl_worker
  SOURCES buffers.cpp commands.cpp executor.cpp facts.cpp programs.cpp serve.cpp
  PUBLIC warproom_opencl_calls warproom_worker)
