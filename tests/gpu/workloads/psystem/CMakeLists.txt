warproom_test(psystem_readers PRIVATE warproom_psystem warproom_test_refusal)

warproom_test(psystem_engines PRIVATE warproom_home warproom_process warproom_psystem warproom_test_refusal TIMEOUT 600)
target_compile_definitions(psystem_engines_test PRIVATE
  BUNDLED="${PROJECT_SOURCE_DIR}/resources/psystem" SAMPLES="${PROJECT_SOURCE_DIR}/../shared/data/psystem")
# The same with the samples that take seconds each, and more random systems.
add_test(NAME psystem_engines_large COMMAND psystem_engines_test)
set_tests_properties(psystem_engines_large PROPERTIES LABELS full TIMEOUT 1800 ENVIRONMENT WARPROOM_TEST_LARGE=1)
