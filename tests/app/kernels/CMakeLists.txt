if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_test(kernels PRIVATE warproom_compute warproom_test_support TIMEOUT 600)
add_dependencies(kernels_test warproom warproom-kernels warproom-opencl warproom-place cudart)
warproom_test_again_on_gpu(kernels)
