warproom_test(home PRIVATE warproom_home)
