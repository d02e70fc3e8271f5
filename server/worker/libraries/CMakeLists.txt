if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

set(sources invocation.cpp libraries.cpp shared_library.cpp)
foreach(library IN LISTS WARPROOM_CUDA_LIBRARIES)
  list(APPEND sources ${library}.cpp)
endforeach()
if(cublas IN_LIST WARPROOM_CUDA_LIBRARIES)
  list(APPEND sources openblas.cpp)
endif()

warproom_library(worker_libraries
  SOURCES ${sources}
  PUBLIC warproom_devices
  PRIVATE warproom_library_calls Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(shared_library.cpp PROPERTIES
  COMPILE_DEFINITIONS TOOLKIT_LIBRARIES="${WARPROOM_CUDA_LIBRARY_DIR}")
