find_package(CLI11 2.1 REQUIRED CONFIG)

# For the programs that `warproom` starts, which read their own arguments: words.hpp and exit_status.hpp.
warproom_library(cli_words PUBLIC warproom_protocol)

warproom_program(warproom
  SOURCES
    command_line.cpp main.cpp
    compile/built_program.cpp compile/compile.cpp compile/compiler_flags.cpp compile/program_cache.cpp
    lab/administration.cpp lab/courses.cpp lab/lab_view.cpp lab/overview.cpp lab/prompt.cpp lab/sign_in.cpp
    lab/roster_import.cpp
    lab/new_messages.cpp lab/room.cpp
    lab/pools.cpp
    launch/check.cpp
    launch/child.cpp launch/hub_link.cpp launch/launcher.cpp launch/outbox.cpp launch/run.cpp launch/shell.cpp
    launch/slot_request.cpp
  PRIVATE warproom_formats warproom_lab_access warproom_terminal CLI11::CLI11 Threads::Threads)
if(WARPROOM_WITH_CUDA)
  set_source_files_properties(compile/compile.cpp PROPERTIES
    COMPILE_DEFINITIONS WARPROOM_NVCC="${CUDAToolkit_NVCC_EXECUTABLE}")
endif()

foreach(file bashrc cpu/nvcc)
  configure_file(shell/${file} ${WARPROOM_SHARE_DIR}/shell/${file} COPYONLY)
endforeach()
