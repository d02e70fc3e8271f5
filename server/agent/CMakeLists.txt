warproom_program(warproom-agent PACKAGE client
  SOURCES errand_runner.cpp main.cpp
  PRIVATE warproom_machine warproom_process warproom_transport)
