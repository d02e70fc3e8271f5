warproom_library(shell_variables)

if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

add_library(warproom-shell MODULE hook.cpp)
target_link_libraries(warproom-shell PRIVATE warproom_shell_variables)
# It is loaded into every program of a shell, and so must bring no sanitizer with it.
target_compile_options(warproom-shell PRIVATE -fno-sanitize=all -fno-exceptions)
target_link_options(warproom-shell PRIVATE -fno-sanitize=all)
set_target_properties(warproom-shell PROPERTIES
  WARPROOM_PACKAGE client
  LIBRARY_OUTPUT_DIRECTORY ${WARPROOM_LIB_DIR}
  DISABLE_PRECOMPILE_HEADERS ON)
