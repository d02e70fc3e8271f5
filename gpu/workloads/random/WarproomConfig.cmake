# find_package(Warproom) gives Warproom::random, the header-only library of random numbers.
if(NOT TARGET Warproom::random)
  get_filename_component(_warproom_headers "${CMAKE_CURRENT_LIST_DIR}/../include" ABSOLUTE)
  add_library(Warproom::random INTERFACE IMPORTED)
  set_target_properties(Warproom::random PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_warproom_headers}"
    INTERFACE_COMPILE_FEATURES cxx_std_17
    INTERFACE_LINK_LIBRARIES pthread)
  unset(_warproom_headers)
endif()
