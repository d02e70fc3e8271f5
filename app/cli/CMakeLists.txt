find_package(CLI11 2.1 REQUIRED CONFIG)

# For the programs that `warproom` starts, which read their own arguments: words.hpp and exit_status.hpp.
warproom_library(cli_words PUBLIC warproom_protocol)

warproom_find_sources()
warproom_program(warproom PACKAGE base
  SOURCES ${sources}
  PRIVATE warproom_formats warproom_job_client warproom_lab_access warproom_shell_variables warproom_terminal
          CLI11::CLI11 Threads::Threads)
if(WARPROOM_WITH_CUDA)
  add_dependencies(warproom warproom-shell)
  set_source_files_properties(compile/compile.cpp PROPERTIES
    COMPILE_DEFINITIONS WARPROOM_NVCC="${CUDAToolkit_NVCC_EXECUTABLE}")
endif()
set_property(SOURCE compile/built_program.cpp compile/compile.cpp APPEND PROPERTY
  COMPILE_DEFINITIONS WARPROOM_CUDA_MAJOR="${WARPROOM_CUDA_MAJOR}")

configure_file(shell/bashrc ${WARPROOM_SHARE_DIR}/shell/bashrc COPYONLY)
foreach(tool compute-sanitizer ncu nsys nvidia-smi)
  configure_file(shell/tool ${WARPROOM_SHARE_DIR}/shell/bin/${tool} COPYONLY)
endforeach()
