if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_test(psystem_command PRIVATE warproom_test_support TIMEOUT 600)
target_include_directories(psystem_command_test PRIVATE ../cli)
add_dependencies(psystem_command_test warproom warproom-bench warproom-psystem psystem psystem-cpu cudart)
warproom_test_again_on_gpu(psystem_command)
