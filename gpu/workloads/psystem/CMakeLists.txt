warproom_library(psystem
  SOURCES
    sat_family.cpp system.cpp
    engines/cpu_engine.cpp engines/cpu_selection.cpp engines/cross_check.cpp engines/engine.cpp
    engines/plain_engine.cpp engines/rule_table.cpp
    readers/dimacs.cpp readers/phrases.cpp readers/plingua.cpp readers/source.cpp readers/syntax.cpp
    readers/tokens.cpp readers/variables.cpp
  PUBLIC warproom_failure
  PRIVATE Threads::Threads)
