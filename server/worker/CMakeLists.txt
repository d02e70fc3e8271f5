if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_library(worker
  SOURCES captured_output.cpp executor.cpp program_link.cpp serve.cpp timeline.cpp transfers.cpp
  PUBLIC warproom_calls warproom_transport Threads::Threads)

warproom_program(warproom-worker
  SOURCES main.cpp
  PRIVATE warproom_worker warproom_cpu_device warproom_cuda_device)
