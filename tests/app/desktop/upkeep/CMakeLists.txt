if(TARGET warproom_window_driver)
  warproom_test(desktop_upkeep PRIVATE warproom_window_driver TIMEOUT 300)
  add_dependencies(desktop_upkeep_test warproom-upkeep)
endif()
