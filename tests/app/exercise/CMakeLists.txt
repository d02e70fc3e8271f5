if(NOT TARGET warproom-worker)
  return()
endif()

warproom_test(exercise PRIVATE warproom_test_support TIMEOUT 600)
warproom_test(course PRIVATE warproom_test_support TIMEOUT 600)
target_compile_definitions(course_test PRIVATE WRONG_SOLUTIONS="${CMAKE_CURRENT_SOURCE_DIR}/wrong")
foreach(test exercise_test course_test)
  add_dependencies(${test} warproom warproom-exercise warproom-cpu-compiler cudart)
endforeach()

add_test(NAME whole_course COMMAND course_test)
set_tests_properties(whole_course PROPERTIES LABELS full TIMEOUT 1800 ENVIRONMENT WARPROOM_TEST_WHOLE_COURSE=1)
warproom_test_again_on_gpu(course)
