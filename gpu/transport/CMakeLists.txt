warproom_library(transport
  SOURCES channel.cpp lane.cpp socket.cpp
  PUBLIC warproom_protocol Threads::Threads
  PRIVATE OpenSSL::SSL)
