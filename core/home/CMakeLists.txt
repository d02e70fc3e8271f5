# Both are used as headers only, so the programs need no further shared library.
find_path(WARPROOM_TOML_INCLUDE toml++/toml.h REQUIRED)
find_path(WARPROOM_XXHASH_INCLUDE xxhash.h REQUIRED)

warproom_library(home
  SOURCES content_hash.cpp files.cpp home.cpp installation.cpp services.cpp settings.cpp
  PUBLIC warproom_failure warproom_protocol)
target_include_directories(warproom_home SYSTEM PRIVATE ${WARPROOM_TOML_INCLUDE} ${WARPROOM_XXHASH_INCLUDE})
