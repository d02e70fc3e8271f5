# CMake 3.25's own CUDA language predates CUDA 13, so nvcc is run by custom commands.

set(WARPROOM_CUDA_ARCHITECTURES "80;90" CACHE STRING
    "GPUs that get machine code in the bundled programs; the driver compiles their PTX for any other")

# warproom_cuda_program(NAME SOURCES ... [ALSO_FOR_CPU] [LINK ...] [DEFINITIONS ...] [NVCC_FLAGS ...] [FOLDER f])
#
# Makes lib/warproom/programs/NAME, a program for `warproom run`. The target NAME is an ordinary executable
# whose .cu sources nvcc compiles. They name the project's headers from its root, as "core/lab/ids.hpp".
# It ships in the client package, unless it is given another FOLDER.
#
# ALSO_FOR_CPU makes the target and program NAME-cpu too, from the same sources, for the CPU device. That link
# is not transitive: LINK must then list static libraries only, all that are needed, users first.
function(warproom_cuda_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ALSO_FOR_CPU" "FOLDER" "SOURCES;LINK;DEFINITIONS;NVCC_FLAGS")
  set(package "")
  if(NOT arg_FOLDER)
    set(arg_FOLDER ${WARPROOM_LIB_DIR}/programs)
    set(package client)
  endif()
  file(MAKE_DIRECTORY ${arg_FOLDER})
  list(TRANSFORM arg_DEFINITIONS PREPEND -D OUTPUT_VARIABLE flags)
  list(APPEND flags -std=c++20 -O2 -I${PROJECT_SOURCE_DIR} -I${WARPROOM_SHARE_DIR}/include)

  # One virtual architecture, so that the source is parsed once however many GPUs are served.
  list(TRANSFORM WARPROOM_CUDA_ARCHITECTURES PREPEND sm_ OUTPUT_VARIABLE codes)
  set(oldest 75 ${WARPROOM_CUDA_ARCHITECTURES})
  list(SORT oldest COMPARE NATURAL)
  list(GET oldest 0 oldest)
  list(APPEND codes compute_${oldest})
  list(JOIN codes "," codes)
  set(nvcc_flags -arch=compute_${oldest} -code=${codes}
                 -Xcompiler=-fPIC,-Wall,-Wextra,-Wno-missing-field-initializers ${arg_NVCC_FLAGS})
  if(WARPROOM_WARNINGS_AS_ERRORS)
    list(APPEND nvcc_flags -Werror=all-warnings)
  endif()

  set(sources "")
  set(inputs "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    list(APPEND sources ${source})
    if(NOT source MATCHES "\\.cu$")
      list(APPEND inputs ${source})
      continue()
    endif()
    cmake_path(GET source FILENAME file)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.${file}.o)
    add_custom_command(OUTPUT ${object}
      COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${CUDAToolkit_NVCC_EXECUTABLE} ${flags} ${nvcc_flags}
              -MD -MF ${object}.d -c ${source} -o ${object}
      DEPENDS ${source}
      DEPFILE ${object}.d
      COMMENT "Building CUDA object ${file} of ${name}"
      VERBATIM)
    list(APPEND inputs ${object})
  endforeach()

  add_executable(${name} ${inputs})
  target_link_libraries(${name} PRIVATE ${arg_LINK} CUDA::cudart Threads::Threads)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR} ${WARPROOM_SHARE_DIR}/include)
  target_compile_definitions(${name} PRIVATE ${arg_DEFINITIONS})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY ${arg_FOLDER}
                                           WARPROOM_PACKAGE "${package}")

  if(arg_ALSO_FOR_CPU)
    list(TRANSFORM arg_LINK REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE libraries)
    if(WARPROOM_SANITIZE)
      list(APPEND libraries -lasan -lubsan)
    endif()
    # Kernels carry the names of their files, which must not be the build folder's.
    file(RELATIVE_PATH headers ${CMAKE_CURRENT_BINARY_DIR} ${WARPROOM_SHARE_DIR})
    string(REPLACE "-I${WARPROOM_SHARE_DIR}" "-I${headers}" flags "${flags}")
    set(program ${arg_FOLDER}/${name}-cpu)
    set(depfile ${CMAKE_CURRENT_BINARY_DIR}/${name}-cpu.d)
    add_custom_command(OUTPUT ${program}
      COMMAND warproom-cpu-compiler ${flags} ${sources} ${libraries} --depfile ${depfile} -o ${program}
      DEPENDS ${sources} ${arg_LINK} warproom-cpu-compiler ${WARPROOM_LIB_DIR}/cpu/kernel-library.bc
      DEPFILE ${depfile}
      COMMENT "Building ${name} for the CPU device"
      VERBATIM)
    add_custom_target(${name}-cpu ALL DEPENDS ${program})
    if(package)
      install(PROGRAMS ${program} DESTINATION lib/warproom/programs COMPONENT ${package})
      set_property(GLOBAL APPEND PROPERTY WARPROOM_INSTALLED_TARGETS ${name}-cpu)
    endif()
  endif()
endfunction()
