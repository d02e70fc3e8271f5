if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_test(heap PRIVATE warproom_client)
warproom_test(mirror PRIVATE warproom_client)

foreach(name conformance forwarder)
  warproom_test(${name} PRIVATE warproom_test_support TIMEOUT 600)
  target_compile_definitions(${name}_test PRIVATE
    PROGRAMS="${CMAKE_CURRENT_SOURCE_DIR}/programs" NVIDIA_RUNTIME="${CUDA_cudart_LIBRARY}")
  add_dependencies(${name}_test warproom warproom-cpu-compiler cudart)
endforeach()
target_compile_definitions(conformance_test PRIVATE CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR})
warproom_test_again_on_gpu(conformance)

# What `test.sh --full` builds again with the oldest toolkit.
add_custom_target(toolkit_tests)
add_dependencies(toolkit_tests conformance_test cpu_programs_test forwarder_test several_devices_test)
if(TARGET cublas AND TARGET curand AND TARGET cufft)
  add_dependencies(toolkit_tests libraries_test)
endif()

add_test(NAME call_list_in_docs
  COMMAND ${CMAKE_COMMAND} -DCHECK=ON -P ${PROJECT_SOURCE_DIR}/cmake/list_calls.cmake)
