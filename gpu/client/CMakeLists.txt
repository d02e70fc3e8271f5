if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_library(client
  SOURCES checked_run.cpp connection.cpp copies.cpp copy_across.cpp courier.cpp device_memory.cpp
          device_properties.cpp graph.cpp heap.cpp host_memory.cpp kernels.cpp launcher_link.cpp mirror.cpp
          operations.cpp program_code.cpp session.cpp session_work.cpp streams.cpp trace_writer.cpp
  PUBLIC warproom_calls warproom_transport Threads::Threads)

# The toolkit's own runtime says which symbols exist, and how each error is worded.
add_executable(warproom_describe_runtime describe_runtime.cpp)
target_link_libraries(warproom_describe_runtime PRIVATE CUDA::cudart_static)
add_custom_command(OUTPUT error_texts.def
  COMMAND warproom_describe_runtime > error_texts.def
  DEPENDS warproom_describe_runtime)

execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${CUDA_cudart_LIBRARY}
                OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T _*cuda[A-Za-z0-9_]+" symbols "${symbols}")
list(TRANSFORM symbols REPLACE " T (.*)" "\\1" OUTPUT_VARIABLE names)
list(TRANSFORM symbols REPLACE " T (.*)" "UNSUPPORTED(\\1)")
list(JOIN symbols "\n" symbols)
file(CONFIGURE OUTPUT runtime_symbols.def CONTENT "${symbols}\n")

set(soname libcudart.so.${CUDAToolkit_VERSION_MAJOR})
file(CONFIGURE OUTPUT exports.map CONTENT "${soname} { global: ${names}; __cudaWarproom*; local: *; };\n")

add_library(cudart SHARED
  api_copy.cpp api_cuda_12.cpp api_device.cpp api_graph.cpp api_hooks.cpp api_kernel.cpp api_memory.cpp
  api_pool.cpp api_stream.cpp api_table.cpp api_texture.cpp api_unsupported.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/error_texts.def)
target_link_libraries(cudart PRIVATE warproom_client warproom_library_entry_points)
target_include_directories(cudart PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_options(cudart PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map LINKER:-Bsymbolic LINKER:-z,nodelete)
set_target_properties(cudart PROPERTIES
  SOVERSION ${CUDAToolkit_VERSION_MAJOR}
  CXX_VISIBILITY_PRESET default
  WARPROOM_PACKAGE client
  LIBRARY_OUTPUT_DIRECTORY ${WARPROOM_LIB_DIR})
