warproom_program(warproom-exercise
  SOURCES catalogue.cpp commands.cpp folders.cpp main.cpp report.cpp trial.cpp
  PRIVATE warproom_formats warproom_lab_access warproom_terminal)
