find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)

# What the node and the agent share: being a service, and being an enrolled machine.
warproom_library(machine
  SOURCES flags.cpp membership.cpp service.cpp this_computer.cpp
  PUBLIC warproom_home warproom_hub_client warproom_process Threads::Threads
  PRIVATE CLI11::CLI11 spdlog::spdlog)
target_compile_definitions(warproom_machine PRIVATE WARPROOM_VERSION="${PROJECT_VERSION}")
