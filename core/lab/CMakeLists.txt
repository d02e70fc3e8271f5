warproom_library(lab PUBLIC warproom_failure)
