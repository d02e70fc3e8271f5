warproom_library(job_client
  SOURCES folder.cpp job_client.cpp
  PUBLIC warproom_protocol
  PRIVATE warproom_transport)
