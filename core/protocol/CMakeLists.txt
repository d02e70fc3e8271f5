# A static library gives each program only the files that it uses, so libcudart carries no JSON.
warproom_library(protocol
  SOURCES first_code.cpp invitation.cpp json.cpp names.cpp secret.cpp ticket.cpp voucher.cpp
  PUBLIC warproom_lab Boost::headers
  PRIVATE Boost::json OpenSSL::Crypto)
