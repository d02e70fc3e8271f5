warproom_library(placement
  SOURCES backlog.cpp fitness.cpp placer.cpp reasons.cpp replay.cpp run_times.cpp
  PUBLIC warproom_protocol)
