warproom_library(worker_policy SOURCES run_clocks.cpp PUBLIC warproom_protocol)

# poll_round.hpp and message_reader.hpp, for a job's runner too.
warproom_library(polling PUBLIC warproom_worker_policy warproom_transport)

if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_program(warproom-node PACKAGE node
  SOURCES control_group.cpp dispatcher.cpp entrance.cpp job_process.cpp jobs.cpp load_meter.cpp main.cpp
          options.cpp outbox.cpp oversight.cpp sandbox.cpp turn_seat.cpp used_tickets.cpp worker_process.cpp
          worker_starter.cpp
  PRIVATE warproom_worker_policy warproom_machine warproom_transport warproom_cpu_device warproom_cuda_device
          warproom_calibrator warproom_opencl_device ${CMAKE_DL_LIBS})
target_sources(warproom-node PRIVATE offered_devices.cpp)
set_source_files_properties(sandbox.cpp PROPERTIES COMPILE_DEFINITIONS WARPROOM_NVCC="${CUDAToolkit_NVCC_EXECUTABLE}")
add_dependencies(warproom-node warproom-calibrate warproom-job warproom-worker)
