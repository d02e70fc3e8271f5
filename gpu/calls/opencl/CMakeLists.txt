if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_library(opencl_calls PUBLIC warproom_calls warproom_opencl_device)
