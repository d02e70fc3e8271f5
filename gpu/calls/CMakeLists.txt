if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_library(calls PUBLIC warproom_devices)
