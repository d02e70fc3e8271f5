# The header-only library, as students get it: share/warproom/include, and find_package(Warproom).
set(headers ${WARPROOM_SHARE_DIR}/include)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/include include/*)
foreach(file IN LISTS files)
  configure_file(include/${file} ${headers}/${file} COPYONLY)
endforeach()
configure_file(WarproomConfig.cmake ${WARPROOM_SHARE_DIR}/cmake/WarproomConfig.cmake COPYONLY)

# An OpenCL program is compiled where its device is, and may see no headers there. So it gets one text.
set(opencl_source "")
foreach(part dialect counter mrg32k3a tinymt32 randu transforms opencl)
  file(READ include/warproom/random/portable/${part}.h text)
  string(REGEX REPLACE "#pragma once\n|#include \"[a-z0-9]+\\.h\"\n" "" text "${text}")
  string(APPEND opencl_source "${text}")
endforeach()
string(REPLACE "\\" "\\\\" opencl_literal "${opencl_source}")
string(REPLACE "\"" "\\\"" opencl_literal "${opencl_literal}")
string(REPLACE "\n" "\\n\"\n\"" opencl_literal "${opencl_literal}")
file(CONFIGURE OUTPUT ${headers}/warproom/random.cl CONTENT "@opencl_source@" @ONLY)
file(CONFIGURE OUTPUT ${headers}/warproom/random_opencl.h @ONLY CONTENT [[
#pragma once

/* The text of random.cl. Give it to clCreateProgramWithSource before your own. */
static const char warproom_random_opencl[] =
"@opencl_literal@";
]])

warproom_library(random SOURCES battery.cpp sequence.cpp PUBLIC warproom_failure Threads::Threads PRIVATE Boost::headers)
target_include_directories(warproom_random PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/include)
