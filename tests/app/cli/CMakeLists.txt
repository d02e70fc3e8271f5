if(NOT TARGET warproom-worker)
  return()
endif()

foreach(name embedded_lab lab_commands roster_import run)
  warproom_test(${name} PRIVATE warproom_test_support TIMEOUT 600)
  add_dependencies(${name}_test warproom)
endforeach()
target_compile_definitions(run_test PRIVATE PROBE_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/probe.cu")
add_dependencies(run_test warproom-cpu-compiler cudart)

warproom_test(queue PRIVATE warproom_test_support TIMEOUT 600)
target_compile_definitions(queue_test PRIVATE PROBE_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/probe.cu")
add_dependencies(queue_test warproom warproom-cpu-compiler cudart)
