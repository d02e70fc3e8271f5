warproom_library(process
  SOURCES capture.cpp parallel.cpp process.cpp
  PUBLIC warproom_failure
  PRIVATE Threads::Threads)
