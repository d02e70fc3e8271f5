find_package(OpenCL REQUIRED)

warproom_test(random SOURCES questions.cpp PRIVATE warproom_random warproom_home warproom_process OpenCL::OpenCL)
set(tests random_test)

if(WARPROOM_WITH_CUDA)
  warproom_cuda_program(random-on-device SOURCES on_device.cu ALSO_FOR_CPU FOLDER ${PROJECT_BINARY_DIR}/tests/bin)
  warproom_test(random_lab SOURCES questions.cpp PRIVATE warproom_random warproom_test_support TIMEOUT 600)
  add_dependencies(random_lab_test random-on-device random-on-device-cpu random-numbers random-numbers-cpu warproom
                   warproom-bench warproom-random cudart)
  warproom_test_again_on_gpu(random_lab)
  list(APPEND tests random_lab_test)
endif()

foreach(test IN LISTS tests)
  target_include_directories(${test} PRIVATE ${WARPROOM_SHARE_DIR}/include)
  target_compile_definitions(${test} PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" CXX_COMPILER="${CMAKE_CXX_COMPILER}")
endforeach()
