warproom_opencl_source(matmul_opencl_source matmul.cl)
warproom_library(matmul SOURCES matmul_cpu.cpp ${matmul_opencl_source} PRIVATE warproom_process)
