if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_program(warproom-kernels PACKAGE client
  SOURCES main.cpp request.cpp serve.cpp trial.cpp
  PRIVATE warproom_cli_words warproom_compute warproom_lab_access warproom_terminal)

# The builds, of which `serve` starts the one that suits the run's device.
set(workloads ${PROJECT_SOURCE_DIR}/gpu/workloads)
warproom_cuda_program(kernels-cuda ALSO_FOR_CPU
  SOURCES cuda_main.cpp ${workloads}/compute/cuda_engine.cu ${workloads}/matmul/matmul.cu ${workloads}/sort/sort.cu
  LINK warproom_compute warproom_transport warproom_home warproom_process)

add_executable(kernels-opencl opencl_main.cpp)
target_link_libraries(kernels-opencl PRIVATE warproom_compute_opencl)
set_target_properties(kernels-opencl PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${WARPROOM_LIB_DIR}/programs
                                                WARPROOM_PACKAGE client)
add_dependencies(warproom-kernels kernels-cuda kernels-cuda-cpu kernels-opencl)
