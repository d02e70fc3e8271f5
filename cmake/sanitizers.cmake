option(WARPROOM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(WARPROOM_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
  # Instrumentation makes GCC warn of things that cannot happen.
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
endif()

option(WARPROOM_SANITIZE_THREADS "Build the threaded parts with ThreadSanitizer" OFF)

# The sources in which threads meet. The rest keep the default flags, so that ccache has them already; among
# them are the CPU device's cores, whose fibers the sanitizer cannot follow.
set(WARPROOM_THREADED_SOURCES
  "gpu/devices/cpu/(cpu_device|streams|work_queue)" "tests/server/hub/hub_people_test"
  "app/cli/(lab/new_messages|launch/)" "gpu/(client|transport)/" "server/calibration/calibrator"
  "server/(agent|machine|node|worker)/" "server/hub/(accounts|https_server|password_queue|start_up|statistics/)"
  "tests/(gpu/transport/|support/test_lab)")
set(WARPROOM_THREADED_TESTS
  agent channel forwarder hub_people hub_statistics node node_faults queue)

function(warproom_sanitize_threads folder)
  list(JOIN WARPROOM_THREADED_SOURCES "|" threaded)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
      file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${folder}/${source})
      if(name MATCHES "^(${threaded})")
        set_property(SOURCE ${folder}/${source} DIRECTORY ${folder} APPEND PROPERTY COMPILE_OPTIONS
                     -fsanitize=thread -O1 -g1 -Wno-error -DWARPROOM_SANITIZE_THREADS)
        # The linker keeps the first copy of an inline function, and that must be an instrumented one.
        get_target_property(ordered ${target} SOURCES)
        list(REMOVE_ITEM ordered ${source})
        set_property(TARGET ${target} PROPERTY SOURCES ${source} ${ordered})
      elseif(name MATCHES "^gpu/devices/(cpu|cuda)/" AND NOT name MATCHES "/compiler/")
        set_property(SOURCE ${folder}/${source} DIRECTORY ${folder} APPEND PROPERTY COMPILE_OPTIONS
                     -DWARPROOM_SANITIZE_THREADS)
      endif()
    endforeach()
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(inner IN LISTS folders)
    warproom_sanitize_threads(${inner})
  endforeach()
endfunction()

function(warproom_add_threaded_tests)
  warproom_sanitize_threads(${PROJECT_SOURCE_DIR})
  # Students' programs are not linked with the sanitizer, whose functions must come before the C library's.
  target_link_options(cudart PRIVATE LINKER:--auxiliary=libtsan.so.2)
  list(TRANSFORM WARPROOM_THREADED_TESTS APPEND _test OUTPUT_VARIABLE programs)
  add_custom_target(threaded_tests)
  add_dependencies(threaded_tests ${programs})
endfunction()

if(WARPROOM_SANITIZE_THREADS)
  add_link_options(-fsanitize=thread)
  cmake_language(DEFER CALL warproom_add_threaded_tests)
endif()
