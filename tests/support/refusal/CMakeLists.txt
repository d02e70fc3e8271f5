# Apart from the rest of the support code, so that tests of pure logic do not wait for the programs to build.
warproom_library(test_refusal PUBLIC warproom_failure)
