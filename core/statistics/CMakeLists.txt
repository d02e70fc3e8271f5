warproom_find_sources()
warproom_library(statistics
  SOURCES ${sources}
  PUBLIC warproom_protocol
  PRIVATE warproom_formats)
