find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

# Qt Test exits 0 when it skips everything; CTest must not call that a pass.
set(WARPROOM_ALL_SKIPPED "Totals: [0-2] passed, 0 failed, [1-9][0-9]* skipped")

# warproom_test(NAME [SOURCES ...] [PRIVATE ...] [LABELS ...] [TIMEOUT s]) builds NAME_test.cpp, a Qt Test.
# Tests labelled "full" run only under ./test.sh --full.
function(warproom_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TIMEOUT" "SOURCES;PRIVATE;LABELS")
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 120)
  endif()
  if(name IN_LIST WARPROOM_THREADED_TESTS)
    list(APPEND arg_LABELS threads)
  endif()
  set(target ${name}_test)
  add_executable(${target} ${target}.cpp ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE Qt6::Test ${arg_PRIVATE})
  set_target_properties(${target} PROPERTIES AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_test(NAME ${name} COMMAND ${target})
  set_tests_properties(${name} PROPERTIES
    LABELS "${arg_LABELS}"
    TIMEOUT ${arg_TIMEOUT}
    ENVIRONMENT QT_QPA_PLATFORM=offscreen
    SKIP_REGULAR_EXPRESSION ${WARPROOM_ALL_SKIPPED})
endfunction()

# Runs NAME_test once more with WARPROOM_TEST_ON_GPU set. It must skip itself if there is no GPU.
function(warproom_test_again_on_gpu name)
  add_test(NAME ${name}_on_gpu COMMAND ${name}_test)
  set_tests_properties(${name}_on_gpu PROPERTIES
    TIMEOUT 600
    ENVIRONMENT WARPROOM_TEST_ON_GPU=1
    SKIP_REGULAR_EXPRESSION ${WARPROOM_ALL_SKIPPED})
endfunction()

warproom_add_folders(support core gpu server app end_to_end benchmarks fuzz)
