warproom_library(psystem_tasks
  SOURCES report.cpp request.cpp tasks.cpp
  PUBLIC warproom_psystem warproom_terminal
  PRIVATE warproom_cli_words warproom_formats)

warproom_program(warproom-psystem PACKAGE client SOURCES main.cpp PRIVATE warproom_lab_access warproom_psystem_tasks)

if(WARPROOM_WITH_CUDA)
  # Users without a GPU get the CPU engine. The build for the CPU device is for testing the kernels.
  if(WARPROOM_WITH_TESTS)
    set(also ALSO_FOR_CPU)
  endif()
  add_library(utf8proc UNKNOWN IMPORTED)
  set_target_properties(utf8proc PROPERTIES IMPORTED_LOCATION ${WARPROOM_UTF8PROC})
  warproom_cuda_program(psystem ${also}
    SOURCES cuda_main.cpp ${PROJECT_SOURCE_DIR}/gpu/workloads/psystem/cuda/cuda_engine.cu
    LINK warproom_psystem_tasks warproom_psystem warproom_formats warproom_terminal warproom_protocol
         warproom_lab Boost::json OpenSSL::Crypto utf8proc)
endif()
