warproom_library(lab
  SOURCES device_choice.cpp hardware.cpp naming.cpp roster_match.cpp run_ending.cpp seating.cpp throttle.cpp
          fair_queue.cpp pool_rules.cpp timetable.cpp
          exercise.cpp judge.cpp
  PUBLIC warproom_failure)
