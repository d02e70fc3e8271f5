# Copied afresh whenever a file changes, comes or goes: an answer that outlived its test would be refused.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM files CMakeLists.txt harness.cuh harness.hpp)
file(REMOVE_RECURSE ${WARPROOM_SHARE_DIR}/exercises)
foreach(file IN LISTS files)
  configure_file(${file} ${WARPROOM_SHARE_DIR}/exercises/${file} COPYONLY)
endforeach()

foreach(file harness.cuh harness.hpp)
  configure_file(${file} ${WARPROOM_SHARE_DIR}/include/warproom/${file} COPYONLY)
endforeach()
