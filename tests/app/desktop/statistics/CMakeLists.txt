if(TARGET warproom_window_driver)
  warproom_test(desktop_statistics PRIVATE warproom_statistics warproom_window_driver TIMEOUT 600)
endif()
