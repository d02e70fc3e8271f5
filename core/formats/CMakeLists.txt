# Linked statically, so that `warproom run` has no further library to load.
find_library(WARPROOM_UTF8PROC NAMES libutf8proc.a utf8proc REQUIRED)
find_path(WARPROOM_TOML_INCLUDE toml++/toml.h REQUIRED)

warproom_find_sources()
warproom_library(formats
  SOURCES ${sources}
  PUBLIC warproom_lab
  PRIVATE ${WARPROOM_UTF8PROC})
target_include_directories(warproom_formats SYSTEM PRIVATE ${WARPROOM_TOML_INCLUDE})
