if(NOT TARGET warproom-worker)
  return()
endif()

warproom_library(test_network SOURCES test_network.cpp PUBLIC warproom_process PRIVATE warproom_failure)

# A sanitizer's runtime hangs at its start when libfaketime is loaded first.
if(NOT WARPROOM_SANITIZE AND NOT WARPROOM_SANITIZE_THREADS)
  find_file(WARPROOM_FAKETIME libfaketimeMT.so.1
    PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} /usr/lib64 /usr/lib PATH_SUFFIXES faketime)
endif()
warproom_test(machines PRIVATE warproom_test_network warproom_test_support TIMEOUT 600)
target_compile_definitions(machines_test PRIVATE
  FAKETIME_LIBRARY="${WARPROOM_FAKETIME}"
  FAULT_PROGRAM="${PROJECT_SOURCE_DIR}/tests/server/node/fault_program.cu")
add_dependencies(machines_test warproom warproom-cpu-compiler cudart)
add_test(NAME cut_cables COMMAND machines_test a_cut_cable_leaves_one_true_record)
set_tests_properties(cut_cables PROPERTIES
  LABELS full TIMEOUT 600 ENVIRONMENT WARPROOM_TEST_FULL=1 SKIP_REGULAR_EXPRESSION ${WARPROOM_ALL_SKIPPED})

if(NOT TARGET warproom_window_driver)
  return()
endif()

warproom_test(networked_lab PRIVATE warproom_test_network warproom_window_driver TIMEOUT 600)
