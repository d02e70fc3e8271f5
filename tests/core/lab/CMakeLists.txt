warproom_test(lab PRIVATE warproom_test_refusal warproom_lab)
warproom_test(fair_queue PRIVATE warproom_lab)
# Its header must come before Qt's, which make `slots` a macro.
set_target_properties(fair_queue_test PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
warproom_test(sharing PRIVATE warproom_test_refusal warproom_lab)
warproom_test(language PRIVATE warproom_lab)
