warproom_program(warproom-slurm PACKAGE base
  SOURCES main.cpp
  PRIVATE warproom_cli_words warproom_lab_access warproom_terminal)
