warproom_opencl_source(sort_opencl_source keys.h sizes.h network.h sort.cl)
warproom_opencl_source(sort_opencl_source_for_cpus keys.h sizes.h sort_for_cpus.cl)
warproom_library(sort SOURCES sort_cpu.cpp ${sort_opencl_source} ${sort_opencl_source_for_cpus} PRIVATE warproom_process)
