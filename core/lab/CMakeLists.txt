warproom_library(lab
  SOURCES device_choice.cpp naming.cpp roster_match.cpp run_ending.cpp throttle.cpp
  PUBLIC warproom_failure)
