if(NOT TARGET warproom-worker)
  return()
endif()

warproom_test(soak SOURCES footprint.cpp PRIVATE warproom_test_support LABELS full TIMEOUT 86400)
target_compile_definitions(soak_test PRIVATE FAULT_PROGRAM="${PROJECT_SOURCE_DIR}/tests/server/node/fault_program.cu")
add_dependencies(soak_test warproom warproom-cpu-compiler cudart)
