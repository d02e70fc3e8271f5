warproom_library(lab
  SOURCES device_choice.cpp naming.cpp run_ending.cpp
  PUBLIC warproom_failure)
