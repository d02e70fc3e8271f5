find_package(CLI11 2 REQUIRED)
find_package(spdlog REQUIRED)
# Static, so that a copy of the hub runs where libsodium is not installed.
find_library(WARPROOM_SODIUM libsodium.a REQUIRED)

warproom_find_sources()
warproom_program(warproom-hub PACKAGE hub
  SOURCES ${sources}
  PRIVATE warproom_placement warproom_slurm warproom_statistics warproom_store CLI11::CLI11 OpenSSL::SSL
          spdlog::spdlog ${WARPROOM_SODIUM} Threads::Threads)
