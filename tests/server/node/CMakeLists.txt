warproom_test(worker_policy PRIVATE warproom_worker_policy)
warproom_test(run_clocks PRIVATE warproom_worker_policy)

if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_test(node PRIVATE warproom_test_support warproom_transport TIMEOUT 300)

warproom_test(node_faults PRIVATE warproom_test_support TIMEOUT 600)
target_compile_definitions(node_faults_test PRIVATE FAULT_PROGRAM="${CMAKE_CURRENT_SOURCE_DIR}/fault_program.cu")
add_dependencies(node_faults_test warproom warproom-cpu-compiler cudart)

warproom_test(limits PRIVATE warproom_test_support TIMEOUT 600)
target_compile_definitions(limits_test PRIVATE GREEDY_PROGRAM="${CMAKE_CURRENT_SOURCE_DIR}/greedy_program.cu")
add_dependencies(limits_test warproom warproom-cpu-compiler cudart)
warproom_test_again_on_gpu(limits)
