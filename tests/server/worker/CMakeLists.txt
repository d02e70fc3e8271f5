if(WARPROOM_WITH_CUDA)
  warproom_test(timeline PRIVATE warproom_worker)
  warproom_test(confinement PRIVATE warproom_worker)
endif()
