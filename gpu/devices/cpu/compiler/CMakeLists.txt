if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

find_package(LLVM 19.1 CONFIG QUIET HINTS /usr/lib/llvm-19/lib/cmake/llvm)
find_program(WARPROOM_CLANG NAMES clang-19 HINTS ${LLVM_TOOLS_BINARY_DIR})
if(NOT LLVM_FOUND OR NOT WARPROOM_CLANG)
  message(FATAL_ERROR "The CPU device's compiler needs LLVM 19: sudo apt install clang-19 llvm-19-dev")
endif()

warproom_program(warproom-cpu-compiler PACKAGE client
  SOURCES build.cpp checks.cpp host_half.cpp inline_ptx.cpp kernel_table.cpp lowering.cpp main.cpp options.cpp
          ptx_parser.cpp registration.cpp retarget.cpp toolchain.cpp workshop.cpp
  PRIVATE warproom_cpu_device warproom_home warproom_process LLVM Threads::Threads)
target_include_directories(warproom-cpu-compiler SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH toolkit)
set_source_files_properties(toolchain.cpp PROPERTIES COMPILE_DEFINITIONS
  "WARPROOM_BUILT_WITH_CLANG=\"${WARPROOM_CLANG}\";WARPROOM_BUILT_WITH_TOOLKIT=\"${toolkit}\"")
set_property(SOURCE toolchain.cpp APPEND PROPERTY COMPILE_DEFINITIONS WARPROOM_CUDA_MAJOR="${WARPROOM_CUDA_MAJOR}")

set(support ${WARPROOM_LIB_DIR}/cpu)
foreach(header prelude.cuh textures.cuh fallback/curand_mtgp32_kernel.h fallback/texture_fetch_functions.h)
  configure_file(include/${header} ${support}/include/${header} COPYONLY)
endforeach()

# The kernel library is bitcode, so that its functions are inlined into kernels.
set(library_sources atomics.cpp floats.cpp integers.cpp maths.cpp textures.cpp threads.cpp)
foreach(source IN LISTS library_sources)
  add_custom_command(OUTPUT ${source}.bc
    COMMAND ${WARPROOM_CLANG} -std=c++20 -O2 -fPIC -fno-exceptions -fno-math-errno -fno-stack-protector
            -ffp-contract=off -Wall -Wextra -I${PROJECT_SOURCE_DIR} -emit-llvm -MD -MF ${source}.d
            -c ${CMAKE_CURRENT_SOURCE_DIR}/library/${source} -o ${CMAKE_CURRENT_BINARY_DIR}/${source}.bc
    DEPENDS library/${source}
    DEPFILE ${source}.d
    VERBATIM)
endforeach()
list(TRANSFORM library_sources APPEND .bc OUTPUT_VARIABLE library_parts)
add_custom_command(OUTPUT ${support}/kernel-library.bc
  COMMAND llvm-link ${library_parts} -o ${support}/kernel-library.bc
  DEPENDS ${library_parts}
  VERBATIM)
add_custom_target(warproom_kernel_library DEPENDS ${support}/kernel-library.bc)
add_dependencies(warproom-cpu-compiler warproom_kernel_library)

# Never built: it puts the library's sources in compile_commands.json, for editors and clang-tidy.
list(TRANSFORM library_sources PREPEND library/)
add_library(warproom_kernel_library_sources OBJECT EXCLUDE_FROM_ALL ${library_sources})
target_include_directories(warproom_kernel_library_sources PRIVATE ${PROJECT_SOURCE_DIR})
