if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_test(compute PRIVATE warproom_compute_opencl warproom_test_refusal warproom_test_support TIMEOUT 600)
add_dependencies(compute_test warproom warproom-kernels warproom-opencl cudart)
warproom_test_again_on_gpu(compute)
