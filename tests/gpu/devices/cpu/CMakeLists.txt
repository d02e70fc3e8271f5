if(NOT TARGET warproom_cpu_device)
  return()
endif()

warproom_test(cpu_device PRIVATE warproom_cpu_device warproom_test_support TIMEOUT 300)
warproom_test(cpu_programs PRIVATE warproom_test_support TIMEOUT 900)
warproom_test(checker PRIVATE warproom_test_support TIMEOUT 900)
foreach(test checker_test cpu_device_test cpu_programs_test)
  target_compile_definitions(${test} PRIVATE TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}"
                                             COMPILER="$<TARGET_FILE:warproom-cpu-compiler>")
  add_dependencies(${test} warproom-cpu-compiler)
endforeach()
add_dependencies(checker_test warproom cudart)
add_dependencies(cpu_programs_test warproom cudart)
