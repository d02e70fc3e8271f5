# The build folder is laid out like an installation, so programs find each other by relative paths.
set(WARPROOM_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(WARPROOM_LIB_DIR ${PROJECT_BINARY_DIR}/lib/warproom)
set(WARPROOM_SHARE_DIR ${PROJECT_BINARY_DIR}/share/warproom)

# Adds every folder below the given ones that has a CMakeLists.txt.
function(warproom_add_folders)
  foreach(top IN LISTS ARGN)
    file(GLOB_RECURSE lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${top}/CMakeLists.txt)
    foreach(list IN LISTS lists)
      cmake_path(GET list PARENT_PATH folder)
      add_subdirectory(${folder})
    endforeach()
  endforeach()
endfunction()

# Gives a target an include root that holds its own folder alone: "core/lab/run.hpp" is then found only
# by targets that link core/lab, and a wrong include fails to compile.
function(warproom_expose_folder target scope)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE "/" "-" root ${folder})
  set(link ${PROJECT_BINARY_DIR}/include/${root}/${folder})
  cmake_path(GET link PARENT_PATH parent)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${link} SYMBOLIC)
  target_include_directories(${target} ${scope} ${PROJECT_BINARY_DIR}/include/${root})
endfunction()

# Sets `sources` to every .cpp file in this folder and below it, but for those named.
function(warproom_find_sources)
  file(GLOB_RECURSE found RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
  list(REMOVE_ITEM found ${ARGN} "")
  set(sources ${found} PARENT_SCOPE)
endfunction()

# warproom_library(NAME [SOURCES ...] [PUBLIC ...] [PRIVATE ...]) makes warproom_NAME.
function(warproom_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  set(target warproom_${name})
  if(arg_SOURCES)
    add_library(${target} STATIC ${arg_SOURCES})
    target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    warproom_expose_folder(${target} PUBLIC)
  else()
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE ${arg_PUBLIC})
    warproom_expose_folder(${target} INTERFACE)
  endif()
endfunction()

# warproom_program(NAME PACKAGE word SOURCES ... [PRIVATE ...]) makes bin/NAME. The word is base, client, hub, node
# or desktop. Any other target names its package in the property WARPROOM_PACKAGE.
function(warproom_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PACKAGE" "SOURCES;PRIVATE")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_PRIVATE})
  target_compile_definitions(${name} PRIVATE WARPROOM_VERSION="${PROJECT_VERSION}")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${WARPROOM_BIN_DIR}
                                           WARPROOM_PACKAGE "${arg_PACKAGE}")
  warproom_expose_folder(${name} PRIVATE)
  set_property(GLOBAL APPEND PROPERTY WARPROOM_PROGRAMS ${name})
endfunction()
