if(NOT TARGET warproom-worker)
  return()
endif()

warproom_test(on_server PRIVATE warproom_test_support TIMEOUT 600)
target_compile_definitions(on_server_test PRIVATE PROBE_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/../probe.cu")
add_dependencies(on_server_test warproom warproom-cpu-compiler cudart)
warproom_test_again_on_gpu(on_server)
