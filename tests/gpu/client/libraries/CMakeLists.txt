if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

add_test(NAME library_list_in_docs
  COMMAND ${CMAKE_COMMAND} -DCHECK=ON -P ${PROJECT_SOURCE_DIR}/gpu/calls/libraries/list_calls.cmake)

if(NOT TARGET cublas OR NOT TARGET curand OR NOT TARGET cufft)
  return()
endif()

add_executable(library_promises promises.cpp)
target_link_libraries(library_promises PRIVATE warproom_cuda_headers cublas curand cufft cudart)

warproom_test(libraries
  PRIVATE warproom_test_support warproom_worker_libraries warproom_library_calls warproom_cpu_device
  TIMEOUT 600)
target_compile_definitions(libraries_test PRIVATE
  PROGRAMS="${CMAKE_CURRENT_SOURCE_DIR}/programs"
  PROMISES="$<TARGET_FILE:library_promises>"
  NVIDIA_LIBRARIES="${WARPROOM_CUDA_LIBRARY_DIR}")
add_dependencies(libraries_test warproom warproom-cpu-compiler library_promises)
warproom_test_again_on_gpu(libraries)
