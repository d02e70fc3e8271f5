if(TARGET warproom_window_driver)
  warproom_test(desktop_placement PRIVATE warproom_window_driver TIMEOUT 600)
endif()
