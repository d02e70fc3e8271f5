find_package(SQLite3 3.37 REQUIRED)

warproom_library(store
  SOURCES assignments.cpp courses.cpp credentials.cpp database.cpp machines.cpp people.cpp runs.cpp schema.cpp
          room.cpp
  PUBLIC warproom_home warproom_protocol
  PRIVATE SQLite::SQLite3)
