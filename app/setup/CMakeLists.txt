warproom_find_sources()
warproom_program(warproom-setup PACKAGE base
  SOURCES ${sources}
  PRIVATE warproom_cli_words warproom_lab_access warproom_terminal ${CMAKE_DL_LIBS})
set_property(SOURCE doctor/this_machine.cpp PROPERTY COMPILE_DEFINITIONS WARPROOM_CUDA_MAJOR="${WARPROOM_CUDA_MAJOR}")

if(WARPROOM_WITH_CUDA)
  set_property(SOURCE doctor/this_machine.cpp APPEND PROPERTY
    COMPILE_DEFINITIONS WARPROOM_NVCC="${CUDAToolkit_NVCC_EXECUTABLE}")
  warproom_cuda_program(doctor SOURCES doctor/probe.cu ALSO_FOR_CPU)
  add_dependencies(warproom-setup doctor doctor-cpu)
endif()
