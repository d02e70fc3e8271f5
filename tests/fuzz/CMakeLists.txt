set(WARPROOM_FUZZ_SECONDS 50 CACHE STRING "How long each fuzzer runs")
add_custom_target(fuzzers)

# warproom_fuzzer(NAME [PRIVATE ...] [ARGUMENTS ...]) builds NAME_fuzzer.cpp. Only the preset "fuzz" links and
# runs it; other builds compile it, so that it is linted and cannot go stale.
function(warproom_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PRIVATE;ARGUMENTS")
  set(target ${name}_fuzzer)
  set(corpus ${CMAKE_CURRENT_BINARY_DIR}/${name}_corpus)
  if(WARPROOM_FUZZ)
    add_executable(${target} ${target}.cpp)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    file(MAKE_DIRECTORY ${corpus})
    add_test(NAME ${target} COMMAND ${target} -max_total_time=${WARPROOM_FUZZ_SECONDS} -max_len=4096 -timeout=60
                                    -artifact_prefix=${CMAKE_CURRENT_BINARY_DIR}/${name}- ${corpus} ${arg_ARGUMENTS})
    set_tests_properties(${target} PROPERTIES LABELS fuzz)
  else()
    add_library(${target} OBJECT ${target}.cpp)
  endif()
  target_link_libraries(${target} PRIVATE ${arg_PRIVATE})
  target_compile_definitions(${target} PRIVATE CORPUS_FOLDER="${corpus}")
  add_dependencies(fuzzers ${target})
endfunction()

warproom_fuzzer(roster PRIVATE warproom_formats ARGUMENTS ${CMAKE_CURRENT_SOURCE_DIR}/roster_seeds)
warproom_fuzzer(psystem PRIVATE warproom_psystem ARGUMENTS ${PROJECT_SOURCE_DIR}/resources/psystem)
if(WARPROOM_WITH_CUDA)
  warproom_fuzzer(wire PRIVATE warproom_calls warproom_protocol)
  # The worker captures stderr; this flag makes libFuzzer and the sanitizers report on a copy of it.
  warproom_fuzzer(worker PRIVATE warproom_worker ARGUMENTS -close_fd_mask=2)
  warproom_fuzzer(opencl_worker PRIVATE warproom_opencl_worker ARGUMENTS -close_fd_mask=2)
endif()
