if(TARGET warproom_window_driver)
  warproom_test(desktop_overhead PRIVATE warproom_window_driver TIMEOUT 300)
endif()
