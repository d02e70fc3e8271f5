warproom_test(process PRIVATE warproom_process)
