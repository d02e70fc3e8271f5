warproom_library(protocol PUBLIC warproom_lab Boost::headers)
