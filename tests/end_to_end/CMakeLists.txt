if(NOT TARGET warproom_window_driver)
  return()
endif()

warproom_test(networked_lab SOURCES test_network.cpp PRIVATE warproom_window_driver TIMEOUT 600)
warproom_expose_folder(networked_lab_test PRIVATE)
