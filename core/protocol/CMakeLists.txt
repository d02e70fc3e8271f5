warproom_find_sources()
# A static library gives each program only the files that it uses, so libcudart carries no JSON.
warproom_library(protocol
  SOURCES ${sources}
  PUBLIC warproom_lab Boost::headers
  PRIVATE Boost::json OpenSSL::Crypto)
