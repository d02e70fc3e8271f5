warproom_program(warproom-stats PACKAGE base
  SOURCES main.cpp reports.cpp request.cpp
  PRIVATE warproom_lab_access warproom_statistics warproom_terminal)
