warproom_library(lab_access
  SOURCES embedded_services.cpp lab_access.cpp signing_in.cpp supervisor.cpp supervisor_link.cpp
  PUBLIC warproom_home warproom_hub_client warproom_process warproom_transport)
