warproom_library(slurm
  SOURCES commands.cpp site.cpp slurm_call.cpp
  PUBLIC warproom_home warproom_process)
target_include_directories(warproom_slurm SYSTEM PRIVATE ${WARPROOM_TOML_INCLUDE})
