# warproom_opencl_source(NAME FILE...) sets NAME to a generated source, which defines warproom::compute::NAME as the
# text of those files in turn. An OpenCL program is compiled where its device is, and sees no headers there.
function(warproom_opencl_source name)
  set(text "")
  foreach(file IN LISTS ARGN)
    file(READ ${file} part)
    string(REGEX REPLACE "#pragma once\n|#include \"[a-z_]+\\.h\"\n" "" part "${part}")
    string(APPEND text "${part}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  file(CONFIGURE OUTPUT ${name}.cpp @ONLY CONTENT [[
namespace warproom::compute {
extern const char* const @name@ = R"opencl(@text@)opencl";
}
]])
  set(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp PARENT_SCOPE)
endfunction()
