warproom_library(transport
  SOURCES socket.cpp
  PUBLIC warproom_protocol
  PRIVATE OpenSSL::SSL)
