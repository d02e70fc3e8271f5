if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_library(cuda_device
  SOURCES arrays.cpp cuda_device.cpp driver.cpp modules.cpp progress_marks.cpp
  PUBLIC warproom_devices
  PRIVATE ${CMAKE_DL_LIBS})
