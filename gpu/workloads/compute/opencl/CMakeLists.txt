find_package(OpenCL REQUIRED)
warproom_library(compute_opencl SOURCES opencl_engine.cpp PUBLIC warproom_compute PRIVATE warproom_sort OpenCL::OpenCL)
