warproom_library(statistics
  SOURCES time_split.cpp usage_series.cpp
  PUBLIC warproom_protocol)
