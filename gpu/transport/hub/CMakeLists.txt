warproom_library(hub_client
  SOURCES hub_client.cpp pinned_stream.cpp
  PUBLIC warproom_protocol
  PRIVATE warproom_transport OpenSSL::SSL)
