if(NOT WARPROOM_WITH_CUDA OR NOT WARPROOM_CUDA_LIBRARIES)
  return()
endif()

warproom_library(library_client
  SOURCES forwarding.cpp
  PUBLIC warproom_library_calls
  PRIVATE warproom_library_entry_points)

foreach(library IN LISTS WARPROOM_CUDA_LIBRARIES)
  # NVIDIA's own library says which symbols exist, and under which version.
  execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${CUDA_${library}_LIBRARY}
                  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "lib${library}\\.so\\.([0-9]+)" soname "${listing}")
  set(version ${CMAKE_MATCH_1})
  string(REGEX MATCHALL " T ${library}[A-Za-z0-9_]+" symbols "${listing}")
  list(TRANSFORM symbols REPLACE " T (.*)" "UNSUPPORTED(${library}, \\1)")
  list(JOIN symbols "\n" symbols)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${library})
  file(CONFIGURE OUTPUT ${folder}/library_symbols.def CONTENT "${symbols}\n")
  file(CONFIGURE OUTPUT ${folder}/exports.map CONTENT "${soname} { global: ${library}*; local: *; };\n")

  add_library(${library} SHARED ${library}.cpp unsupported.cpp)
  target_link_libraries(${library} PRIVATE warproom_library_client cudart)
  target_include_directories(${library} PRIVATE ${folder})
  target_link_options(${library} PRIVATE
    LINKER:--version-script=${folder}/exports.map LINKER:-Bsymbolic)
  set_target_properties(${library} PROPERTIES
    SOVERSION ${version}
    CXX_VISIBILITY_PRESET default
    WARPROOM_PACKAGE client
    LIBRARY_OUTPUT_DIRECTORY ${WARPROOM_LIB_DIR})
endforeach()

if(TARGET cublas)
  add_executable(warproom_describe_cublas describe_cublas.cpp)
  target_link_libraries(warproom_describe_cublas PRIVATE warproom_cuda_headers ${CUDA_cublas_LIBRARY})
  add_custom_command(OUTPUT cublas/status_texts.def
    COMMAND warproom_describe_cublas > cublas/status_texts.def
    DEPENDS warproom_describe_cublas)
  target_sources(cublas PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/cublas/status_texts.def)
endif()
