# Only its headers: the hub opens the library when a directory is used.
find_path(WARPROOM_LDAP_HEADERS openldap.h REQUIRED)
target_include_directories(warproom-hub SYSTEM PRIVATE ${WARPROOM_LDAP_HEADERS})
target_link_libraries(warproom-hub PRIVATE warproom_process warproom_transport ${CMAKE_DL_LIBS})
