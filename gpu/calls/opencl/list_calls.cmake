# cmake -P gpu/calls/opencl/list_calls.cmake rewrites the table at the end of docs/opencl.md from calls.def.
# With -DCHECK=ON it only fails if the table is out of date.
cmake_minimum_required(VERSION 3.25)
set(document ${CMAKE_CURRENT_LIST_DIR}/../../../docs/opencl.md)
set(table "| function | note |\n| --- | --- |\n")

file(READ ${document} page)
string(FIND "${page}" "${table}" start)
string(SUBSTRING "${page}" 0 ${start} prose)

file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/calls.def entries REGEX "^(FUNCTION|UNSUPPORTED)\\(")
foreach(entry IN LISTS entries)
  if(entry MATCHES "^FUNCTION\\(([A-Za-z0-9]+), \"(.*)\"\\)")
    string(APPEND table "| `${CMAKE_MATCH_1}` | ${CMAKE_MATCH_2} |\n")
  elseif(entry MATCHES "^UNSUPPORTED\\(([A-Za-z0-9]+)\\)")
    list(APPEND unsupported "`${CMAKE_MATCH_1}`")
  endif()
endforeach()
string(REPLACE "|  |" "| |" table "${table}")
list(JOIN unsupported ", " unsupported)
set(wanted "${prose}${table}\nNot supported: ${unsupported}.\n")

if(NOT CHECK)
  file(WRITE ${document} "${wanted}")
elseif(NOT page STREQUAL wanted)
  message(FATAL_ERROR "docs/opencl.md is out of date. Run: cmake -P gpu/calls/opencl/list_calls.cmake")
endif()
