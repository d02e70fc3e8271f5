if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

warproom_test(setup PRIVATE warproom_test_support TIMEOUT 600)
add_dependencies(setup_test warproom warproom-setup)

# Stands in for NVIDIA's driver, to be old or broken on request.
add_library(played_driver MODULE played_driver.cpp)
set_target_properties(played_driver PROPERTIES PREFIX "" OUTPUT_NAME libcuda SUFFIX .so.1 CXX_VISIBILITY_PRESET default)

if(NOT WARPROOM_SANITIZE AND NOT WARPROOM_SANITIZE_THREADS)
  find_file(WARPROOM_FAKETIME libfaketimeMT.so.1
    PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} /usr/lib64 /usr/lib PATH_SUFFIXES faketime)
endif()
warproom_test(doctor PRIVATE warproom_bench_parts warproom_test_support TIMEOUT 600)
target_compile_definitions(doctor_test PRIVATE
  FAKETIME_LIBRARY="${WARPROOM_FAKETIME}"
  PLAYED_DRIVER_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(doctor_test cudart played_driver warproom warproom-cpu-compiler warproom-setup)
