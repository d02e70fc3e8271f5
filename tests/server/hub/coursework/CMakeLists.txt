warproom_test(hub_coursework PRIVATE warproom_store warproom_test_refusal warproom_test_support)
add_dependencies(hub_coursework_test warproom-hub)

if(NOT TARGET warproom-worker)
  return()
endif()

warproom_test(marking PRIVATE warproom_test_refusal warproom_test_support TIMEOUT 600)
add_dependencies(marking_test warproom warproom-exercise warproom-job warproom-cpu-compiler cudart)
warproom_test_again_on_gpu(marking)

add_test(NAME marking_in_full
  COMMAND marking_test the_embedded_lab_takes_the_bundled_course_at_once a_rush_outlasts_the_hubs_death)
set_tests_properties(marking_in_full PROPERTIES LABELS full TIMEOUT 900 ENVIRONMENT WARPROOM_TEST_FULL=1)
