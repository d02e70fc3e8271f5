warproom_library(terminal SOURCES output.cpp PUBLIC warproom_protocol)
