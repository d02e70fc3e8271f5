if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_library(library_entry_points PUBLIC warproom_devices)
warproom_library(library_calls SOURCES routine.cpp routines.cpp PUBLIC warproom_devices)

# A toolkit may lack any of the libraries. The rest of Warproom then builds without it.
set(found "")
set(on_cpu "")
set(folder ${CUDAToolkit_LIBRARY_DIR})
foreach(library cublas curand cufft)
  find_path(WARPROOM_${library}_INCLUDE ${library}.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
  if(NOT WARPROOM_${library}_INCLUDE OR NOT CUDA_${library}_LIBRARY)
    message(STATUS "The CUDA Toolkit has no lib${library}, so programs that use it will not be forwarded")
    continue()
  endif()
  list(APPEND found ${library})
  # CUDAToolkit_LIBRARY_DIR is libcudart's folder, which need not hold the others.
  file(REAL_PATH ${CUDA_${library}_LIBRARY} folder)
  cmake_path(GET folder PARENT_PATH folder)
  string(TOUPPER ${library} upper)
  target_compile_definitions(warproom_library_calls PUBLIC WARPROOM_WITH_${upper})

  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${library}.def)
  file(STRINGS ${library}.def entries REGEX "^[A-Z]+\\([^(]* all[,)]")
  string(REGEX MATCHALL "${library}[A-Z][A-Za-z0-9_]*" names "${entries}")
  list(APPEND on_cpu ${names})
endforeach()
set(WARPROOM_CUDA_LIBRARIES ${found} CACHE INTERNAL "NVIDIA's libraries that are forwarded")
set(WARPROOM_CUDA_LIBRARY_DIR ${folder} CACHE INTERNAL "Where they are")

# The CPU device's compiler refuses a program that calls any other.
list(JOIN on_cpu "\n" on_cpu)
file(CONFIGURE OUTPUT ${WARPROOM_LIB_DIR}/cpu/library-functions.txt CONTENT "${on_cpu}\n")
