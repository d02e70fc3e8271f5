if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

find_library(WARPROOM_SECCOMP seccomp REQUIRED)

warproom_program(warproom-job PACKAGE node
  SOURCES confinement.cpp keeper.cpp main.cpp runner.cpp step_process.cpp step_run.cpp worker_relay.cpp
  PRIVATE warproom_home warproom_job_client warproom_placement warproom_polling warproom_process ${WARPROOM_SECCOMP})
