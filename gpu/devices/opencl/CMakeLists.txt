if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

# The headers alone: vendors' libraries are opened at run time, so a node starts where there is no OpenCL.
find_path(WARPROOM_OPENCL_INCLUDE CL/cl_icd.h REQUIRED)

warproom_library(opencl_device
  SOURCES platforms.cpp vendors.cpp
  PUBLIC warproom_protocol
  PRIVATE warproom_home ${CMAKE_DL_LIBS})
target_include_directories(warproom_opencl_device SYSTEM PUBLIC ${WARPROOM_OPENCL_INCLUDE})
