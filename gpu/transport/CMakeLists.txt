warproom_library(transport
  SOURCES channel.cpp socket.cpp
  PUBLIC warproom_protocol
  PRIVATE OpenSSL::SSL)
