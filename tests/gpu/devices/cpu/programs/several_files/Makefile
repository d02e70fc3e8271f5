# Builds the program in this folder in each of the ways that courses do: make -f THIS_FILE, from any folder.

VPATH := $(dir $(lastword $(MAKEFILE_LIST)))
NVCC := nvcc
FLAGS := -O2 -gencode arch=compute_75,code=sm_75 -Xcompiler -Wall,-fPIC -lineinfo --extended-lambda -MMD -MP
HOST_LINK = $(CXX) $^ -L$(CUDA_LIBRARIES) -lcudart -o $@

all: from_objects from_archive from_device_link

from_objects: main.o other.o host.o plain.o
	$(HOST_LINK)
from_archive: main.rdc.o libparts.a
	$(NVCC) -arch=sm_75 main.rdc.o -L. -lparts -lcudadevrt -o $@
from_device_link: main.rdc.o libparts.a kernels.o
	$(HOST_LINK)

kernels.o: main.rdc.o libparts.a
	$(NVCC) -arch sm_75 -dlink $^ -o $@
libparts.a: other.rdc.o host.o plain.o
	$(NVCC) -lib $^ -o $@
%.rdc.o: %.cu
	$(NVCC) $(FLAGS) -DRELOCATABLE --default-stream per-thread -dc $< -o $@
%.o: %.cu
	$(NVCC) $(FLAGS) -c $<
%.o: %.cpp
	$(NVCC) $(FLAGS) -c $<
%.o: %.c
	$(NVCC) $(FLAGS) -c $<
