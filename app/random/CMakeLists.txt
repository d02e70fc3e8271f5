warproom_library(random_commands SOURCES commands.cpp request.cpp PUBLIC warproom_random)
warproom_program(warproom-random PACKAGE client SOURCES main.cpp PRIVATE warproom_random_commands warproom_lab_access)

if(WARPROOM_WITH_CUDA)
  warproom_cuda_program(random-numbers SOURCES demos.cu ALSO_FOR_CPU LINK warproom_random_commands warproom_random)
endif()
