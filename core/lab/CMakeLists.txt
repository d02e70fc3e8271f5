warproom_find_sources()
warproom_library(lab
  SOURCES ${sources}
  PUBLIC warproom_failure)
