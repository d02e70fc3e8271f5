warproom_library(failure)
