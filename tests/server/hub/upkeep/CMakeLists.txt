foreach(name backup certificate directory term)
  warproom_test(${name} PRIVATE warproom_store warproom_test_refusal warproom_test_support TIMEOUT 300)
  add_dependencies(${name}_test warproom warproom-upkeep)
endforeach()
add_dependencies(term_test warproom-exercise warproom-stats)

add_test(NAME directory_in_full COMMAND directory_test a_silent_directory_is_given_up)
set_tests_properties(directory_in_full PROPERTIES LABELS full ENVIRONMENT WARPROOM_TEST_FULL=1)

warproom_test(released_database PRIVATE warproom_store warproom_test_support)

if(TARGET warproom-worker)
  warproom_test(versions PRIVATE warproom_job_client warproom_test_refusal warproom_test_support warproom_transport)
  add_dependencies(versions_test warproom cudart)
endif()
