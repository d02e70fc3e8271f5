warproom_test(slurm PRIVATE warproom_slurm warproom_test_refusal warproom_test_support)
add_dependencies(slurm_test warproom warproom-slurm)

if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_test(slurm_cluster SOURCES test_cluster.cpp PRIVATE warproom_test_network warproom_test_refusal warproom_test_support
  LABELS full TIMEOUT 1800)
target_compile_definitions(slurm_cluster_test PRIVATE FAULT_PROGRAM="${PROJECT_SOURCE_DIR}/tests/server/node/fault_program.cu")
add_dependencies(slurm_cluster_test warproom warproom-slurm warproom-cpu-compiler cudart)
