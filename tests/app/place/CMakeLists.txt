if(NOT TARGET warproom-worker)
  return()
endif()

warproom_test(place PRIVATE warproom_test_support TIMEOUT 600)
target_compile_definitions(place_test PRIVATE UNEVEN_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/uneven.cu"
                                              SAMPLE_TRACE="${PROJECT_SOURCE_DIR}/../shared/data/placement/trace.csv")
add_dependencies(place_test warproom warproom-place warproom-calibrate warproom-cpu-compiler cudart)

add_test(NAME place_calibration COMMAND place_test a_node_calibrates_its_devices_by_itself)
set_tests_properties(place_calibration PROPERTIES
  LABELS full TIMEOUT 300 ENVIRONMENT WARPROOM_TEST_FULL=1 SKIP_REGULAR_EXPRESSION ${WARPROOM_ALL_SKIPPED})
