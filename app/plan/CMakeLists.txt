warproom_program(warproom-plan PACKAGE base
  SOURCES main.cpp script_file.cpp
  PRIVATE warproom_cli_words warproom_formats warproom_lab_access warproom_statistics warproom_terminal)
