# Man pages and bash completion, made from what the programs print for --help.
get_property(programs GLOBAL PROPERTY WARPROOM_PROGRAMS)
set(completion ${PROJECT_BINARY_DIR}/share/bash-completion/completions/warproom)
add_custom_command(OUTPUT ${completion}
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/write_manual.sh ${PROJECT_BINARY_DIR} ${PROJECT_VERSION}
  DEPENDS write_manual.sh man_page.awk words.awk completion.sh ${programs}
  COMMENT "Writing man pages and completion"
  VERBATIM)
add_custom_target(manual ALL DEPENDS ${completion})
