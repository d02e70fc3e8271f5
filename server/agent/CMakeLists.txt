warproom_program(warproom-agent SOURCES main.cpp PRIVATE warproom_machine warproom_transport)
