warproom_library(worker_policy SOURCES worker_policy.cpp PUBLIC warproom_lab)

if(NOT TARGET warproom_cpu_device OR NOT TARGET warproom_cuda_device)
  return()
endif()

warproom_program(warproom-node
  SOURCES dispatcher.cpp entrance.cpp load_meter.cpp main.cpp options.cpp outbox.cpp worker_starter.cpp
  PRIVATE warproom_worker_policy warproom_machine warproom_transport warproom_cpu_device warproom_cuda_device
          ${CMAKE_DL_LIBS})
