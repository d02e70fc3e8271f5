# A sanitizer's programs name their sources, and are not for installing.
if(NOT WARPROOM_WITH_CUDA OR WARPROOM_SANITIZE OR WARPROOM_SANITIZE_THREADS)
  return()
endif()

add_test(NAME install COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${PROJECT_BINARY_DIR})
set_tests_properties(install PROPERTIES TIMEOUT 300)

if(WARPROOM_WITH_DESKTOP)
  cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH toolkit)
  add_test(NAME debian_packages
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/debian_test.sh ${PROJECT_BINARY_DIR} ${toolkit})
  set_tests_properties(debian_packages PROPERTIES LABELS full TIMEOUT 2400 SKIP_RETURN_CODE 77)
endif()
