warproom_test(formats PRIVATE warproom_test_refusal warproom_formats)
# Sample exports, which are used if they lie beside the checkout.
target_compile_definitions(formats_test PRIVATE SAMPLE_ROSTERS="${PROJECT_SOURCE_DIR}/../shared/data/rosters")

warproom_test(roster_property PRIVATE warproom_test_refusal warproom_formats)

warproom_test(exercise_format PRIVATE warproom_test_refusal warproom_formats)
