if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_test(bench PRIVATE warproom_bench_parts warproom_test_support TIMEOUT 600)
add_dependencies(bench_test warproom warproom-bench warproom-cpu-compiler cudart)

warproom_test(classroom PRIVATE warproom_test_support LABELS full TIMEOUT 600)
add_dependencies(classroom_test warproom warproom-bench warproom-cpu-compiler cudart)
