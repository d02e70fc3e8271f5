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
warproom_test_again_on_gpu(conformance)

add_test(NAME call_list_in_docs
  COMMAND ${CMAKE_COMMAND} -DCHECK=ON -P ${PROJECT_SOURCE_DIR}/cmake/list_calls.cmake)
