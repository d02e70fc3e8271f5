if(NOT WARPROOM_WITH_CUDA)
  return()
endif()

find_package(OpenCL REQUIRED)

# An ordinary OpenCL program, which knows nothing of Warproom.
add_executable(opencl_observer observer.cpp observer_memory.cpp)
target_link_libraries(opencl_observer PRIVATE OpenCL::OpenCL Threads::Threads)

warproom_test(opencl PRIVATE warproom_test_support warproom_opencl_includes TIMEOUT 600)
target_compile_definitions(opencl_test PRIVATE
  OBSERVER="$<TARGET_FILE:opencl_observer>" ARRAYS_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/arrays.py")
add_dependencies(opencl_test opencl_observer warproom warproom-opencl)

add_test(NAME opencl_clients COMMAND opencl_test debians_clients_work what_a_kernel_starts_counts_against_its_run)
set_tests_properties(opencl_clients PROPERTIES
  LABELS full TIMEOUT 3600 ENVIRONMENT "WARPROOM_TEST_FULL=1;QTEST_FUNCTION_TIMEOUT=3600000"
  SKIP_REGULAR_EXPRESSION ${WARPROOM_ALL_SKIPPED})

add_test(NAME opencl_call_list_in_docs
  COMMAND ${CMAKE_COMMAND} -DCHECK=ON -P ${PROJECT_SOURCE_DIR}/gpu/calls/opencl/list_calls.cmake)
