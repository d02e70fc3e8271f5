# Its runs need a node, and so the toolkit.
if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

find_package(SQLite3 REQUIRED)
warproom_test(hub_statistics
  PRIVATE warproom_statistics warproom_store warproom_test_refusal warproom_test_support SQLite::SQLite3)
add_dependencies(hub_statistics_test warproom warproom-stats warproom-cpu-compiler cudart)
