warproom_program(warproom-upkeep PACKAGE base
  SOURCES backup.cpp certificate.cpp directory.cpp main.cpp term.cpp ../cli/lab/prompt.cpp
  PRIVATE warproom_cli_words warproom_lab_access warproom_store warproom_terminal)
