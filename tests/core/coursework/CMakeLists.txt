warproom_test(coursework_rules PRIVATE warproom_formats warproom_home warproom_test_refusal)
target_compile_definitions(coursework_rules_test PRIVATE SAMPLE_ROSTERS="${PROJECT_SOURCE_DIR}/../shared/data/rosters")
