find_package(CLI11 2 REQUIRED)
find_package(spdlog REQUIRED)
# Static, so that a copy of the hub runs where libsodium is not installed.
find_library(WARPROOM_SODIUM libsodium.a REQUIRED)

warproom_program(warproom-hub
  SOURCES accounts.cpp addresses.cpp caller.cpp certificate.cpp courses.cpp fleet.cpp https_server.cpp hub.cpp
          log.cpp main.cpp password_queue.cpp routes.cpp start_up.cpp
          door.cpp heartbeats.cpp machines.cpp people.cpp room.cpp
          admissions.cpp assignments.cpp pools.cpp run_book.cpp runs.cpp
  PRIVATE warproom_statistics warproom_store CLI11::CLI11 OpenSSL::SSL spdlog::spdlog ${WARPROOM_SODIUM}
          Threads::Threads)
