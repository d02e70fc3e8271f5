cmake_minimum_required(VERSION 3.25)
set(CMAKE_CXX_FLAGS_RELEASE "-O2" CACHE STRING "Flags of optimised builds")
project(Warproom VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(FATAL_ERROR "Warproom runs on Linux only.")
endif()

option(WARPROOM_WITH_CUDA "Build the parts that need the CUDA Toolkit" ON)
option(WARPROOM_WITH_DESKTOP "Build the desktop application" ON)
option(WARPROOM_WITH_TESTS "Build the tests" ON)

include(cmake/compiler.cmake)
include(cmake/sanitizers.cmake)
include(cmake/precompiled_headers.cmake)
include(cmake/targets.cmake)
include(cmake/cuda_program.cmake)

find_package(Threads REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json context)
if(WARPROOM_WITH_CUDA)
  # For a project that requires 3.25, Debian 12's CMake 3.25.1 insists on nvToolsExt, which CUDA 13 lacks.
  set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
  find_package(CUDAToolkit 13.0 REQUIRED)
  set(CMAKE_MINIMUM_REQUIRED_VERSION 3.25)
endif()

warproom_add_folders(core gpu server app resources)
if(WARPROOM_WITH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
