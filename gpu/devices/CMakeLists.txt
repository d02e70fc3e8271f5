if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

# The toolkit's headers, without any of its libraries.
add_library(warproom_cuda_headers INTERFACE)
target_include_directories(warproom_cuda_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})

warproom_library(devices PUBLIC warproom_protocol warproom_cuda_headers)
