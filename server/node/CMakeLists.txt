warproom_library(worker_policy SOURCES run_clocks.cpp PUBLIC warproom_protocol)

if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_program(warproom-node
  SOURCES control_group.cpp dispatcher.cpp entrance.cpp load_meter.cpp main.cpp options.cpp outbox.cpp
          oversight.cpp sandbox.cpp worker_process.cpp worker_starter.cpp
  PRIVATE warproom_worker_policy warproom_machine warproom_transport warproom_cpu_device warproom_cuda_device
          ${CMAKE_DL_LIBS})
add_dependencies(warproom-node warproom-worker)
