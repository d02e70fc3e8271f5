if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_library(cpu_device
  SOURCES block_runner.cpp core.cpp core_pool.cpp cpu_device.cpp cpu_facts.cpp fibers.cpp kernel.cpp
          kernel_output.cpp memory.cpp module.cpp sampling.cpp services.cpp streams.cpp textures.cpp
          warp.cpp work_queue.cpp checked_services.cpp checker/access_patterns.cpp checker/allocations.cpp
          checker/block_checker.cpp checker/checker.cpp checker/explanations.cpp checker/shared_history.cpp
  PUBLIC warproom_devices warproom_lab
  PRIVATE warproom_failure Boost::context Threads::Threads ${CMAKE_DL_LIBS})
