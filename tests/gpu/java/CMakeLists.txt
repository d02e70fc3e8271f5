if(NOT WARPROOM_WITH_JAVA OR NOT WARPROOM_WITH_CUDA)
  return()
endif()

find_file(WARPROOM_JUNIT NAMES junit4.jar junit.jar PATHS /usr/share/java REQUIRED)
find_file(WARPROOM_HAMCREST NAMES hamcrest.jar hamcrest-core.jar PATHS /usr/share/java PATH_SUFFIXES hamcrest REQUIRED)
set(jar ${CMAKE_CURRENT_BINARY_DIR}/java-tests.jar)
warproom_jar(java-tests ${jar} SOURCES Checks.java FailuresTest.java MistakesTest.java OperationsTest.java OwnKernelsTest.java
             CLASS_PATH ${WARPROOM_JUNIT})

warproom_test(java PRIVATE warproom_test_support TIMEOUT 900)
target_compile_definitions(java_test PRIVATE
  JAVA="${Java_JAVA_EXECUTABLE}" TEST_CLASSES="${jar}:${WARPROOM_JUNIT}:${WARPROOM_HAMCREST}")
add_dependencies(java_test java-tests sort-times warproom warproom-bench warproom-kernels warproom-opencl cudart)
warproom_test_again_on_gpu(java)

add_test(NAME java_benchmark COMMAND java_test the_benchmark_sets_java_beside_cpp)
set_tests_properties(java_benchmark PROPERTIES
  LABELS full TIMEOUT 900 ENVIRONMENT WARPROOM_TEST_FULL=1 SKIP_REGULAR_EXPRESSION ${WARPROOM_ALL_SKIPPED})
