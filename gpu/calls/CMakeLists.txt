if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

find_path(WARPROOM_XXHASH_INCLUDE xxhash.h REQUIRED)

warproom_library(calls SOURCES page_hash.cpp PUBLIC warproom_devices)
target_include_directories(warproom_calls SYSTEM PUBLIC ${WARPROOM_XXHASH_INCLUDE})
