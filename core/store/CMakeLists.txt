find_package(SQLite3 3.37 REQUIRED)

warproom_find_sources()
warproom_library(store
  SOURCES ${sources}
  PUBLIC warproom_home warproom_protocol
  PRIVATE SQLite::SQLite3)
