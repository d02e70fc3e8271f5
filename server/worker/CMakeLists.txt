if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

find_library(WARPROOM_SECCOMP seccomp REQUIRED)

warproom_library(worker
  SOURCES captured_output.cpp confinement.cpp executor.cpp handlers.cpp memory_share.cpp program_link.cpp
          serve.cpp timeline.cpp transfers.cpp turns.cpp watchdog.cpp whole_copies.cpp
  PUBLIC warproom_calls warproom_transport warproom_worker_libraries Threads::Threads
  PRIVATE ${WARPROOM_SECCOMP})

warproom_program(warproom-worker PACKAGE node
  SOURCES main.cpp
  PRIVATE warproom_worker warproom_cpu_device warproom_cuda_device warproom_opencl_worker)
