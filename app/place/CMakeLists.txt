warproom_program(warproom-place PACKAGE base
  SOURCES main.cpp trace_file.cpp
  PRIVATE warproom_cli_words warproom_formats warproom_lab_access warproom_placement warproom_terminal)
