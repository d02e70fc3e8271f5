if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_library(opencl_includes SOURCES includes.cpp)

file(CONFIGURE OUTPUT exports.map
     CONTENT "{ global: clGetExtensionFunctionAddress; clIcdGetPlatformIDsKHR; clGetPlatformInfo; local: *; };\n")

add_library(warproom-opencl MODULE
  api_buffer.cpp api_kernel.cpp api_platform.cpp api_program.cpp api_queue.cpp api_transfer.cpp events.cpp
  listener.cpp session.cpp)
target_link_libraries(warproom-opencl PRIVATE warproom_client warproom_opencl_calls warproom_opencl_includes)
target_compile_definitions(warproom-opencl PRIVATE WARPROOM_VERSION="${PROJECT_VERSION}")
target_link_options(warproom-opencl PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map LINKER:-Bsymbolic LINKER:-z,nodelete)
set_target_properties(warproom-opencl PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${WARPROOM_LIB_DIR}
  WARPROOM_PACKAGE client)

# The launcher names this folder to the loader, and puts the library's in LD_LIBRARY_PATH.
file(CONFIGURE OUTPUT ${WARPROOM_LIB_DIR}/opencl/warproom.icd CONTENT "libwarproom-opencl.so\n")
