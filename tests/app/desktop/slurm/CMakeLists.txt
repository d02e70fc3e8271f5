if(TARGET warproom_window_driver)
  warproom_test(desktop_slurm PRIVATE warproom_window_driver TIMEOUT 300)
endif()
