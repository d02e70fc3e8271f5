# Static, so that a student's program has no further library to load.
find_library(WARPROOM_LZ4 liblz4.a REQUIRED)

warproom_library(transport
  SOURCES channel.cpp lane.cpp packer.cpp socket.cpp tls_stream.cpp
  PUBLIC warproom_protocol Threads::Threads
  PRIVATE OpenSSL::SSL ${WARPROOM_LZ4})
