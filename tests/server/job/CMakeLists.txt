if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_test(job PRIVATE warproom_test_support warproom_job_client TIMEOUT 600)
target_compile_definitions(job_test PRIVATE PROBE_SOURCE="${PROJECT_SOURCE_DIR}/tests/app/cli/probe.cu")
add_dependencies(job_test warproom warproom-cpu-compiler cudart)
warproom_test_again_on_gpu(job)
