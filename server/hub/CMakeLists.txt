find_package(CLI11 2 REQUIRED)
find_package(spdlog REQUIRED)

warproom_program(warproom-hub
  SOURCES addresses.cpp certificate.cpp fleet.cpp https_server.cpp hub.cpp log.cpp main.cpp routes.cpp
          run_book.cpp start_up.cpp
  PRIVATE warproom_statistics warproom_store CLI11::CLI11 OpenSSL::SSL spdlog::spdlog Threads::Threads)
