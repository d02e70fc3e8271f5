if(NOT WARPROOM_WITH_JAVA)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS src/main/java/warproom/*.java)
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
set(header ${CMAKE_CURRENT_BINARY_DIR}/header/warproom_Native.h)
add_custom_command(OUTPUT ${header}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes} ${header}
  COMMAND ${WARPROOM_JAVAC} -g -d ${classes} -h header ${sources}
  DEPENDS ${sources}
  COMMENT "Building the Java library's classes"
  VERBATIM)

file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
cmake_path(GET javac PARENT_PATH tools)
add_library(warproom-java MODULE native.cpp ${header})
target_include_directories(warproom-java SYSTEM PRIVATE
  ${tools}/../include ${tools}/../include/linux ${CMAKE_CURRENT_BINARY_DIR}/header)
target_link_libraries(warproom-java PRIVATE warproom_compute)
# A jar travels, so its library needs nothing but libc, and shares no symbol with what else the JVM has loaded.
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: Java_*; local: *; };\n")
target_link_options(warproom-java PRIVATE -static-libstdc++ -static-libgcc LINKER:--strip-all LINKER:--gc-sections
                    LINKER:--no-undefined LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
set(packed ${CMAKE_CURRENT_BINARY_DIR}/packed)
string(REPLACE x86_64 amd64 processor ${CMAKE_SYSTEM_PROCESSOR})
set_target_properties(warproom-java PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${packed}/warproom/Linux-${processor})

set(folder ${WARPROOM_SHARE_DIR}/java)
set(described ${packed}/META-INF/maven/warproom/warproom)
configure_file(pom.xml ${described}/pom.xml @ONLY)
configure_file(pom.xml ${folder}/warproom.pom @ONLY)
configure_file(${PROJECT_SOURCE_DIR}/LICENSE ${packed}/META-INF/LICENSE COPYONLY)
file(CONFIGURE OUTPUT manifest CONTENT "Automatic-Module-Name: warproom\nImplementation-Version: ${PROJECT_VERSION}\n")
add_custom_command(OUTPUT ${WARPROOM_JAR}
  COMMAND ${Java_JAR_EXECUTABLE} --create --file ${WARPROOM_JAR} --manifest manifest -C ${classes} . -C ${packed} .
  DEPENDS ${header} warproom-java ${described}/pom.xml
  COMMENT "Building warproom.jar"
  VERBATIM)

if(WARPROOM_WARNINGS_AS_ERRORS)
  set(strictness -Werror)
endif()
add_custom_command(OUTPUT ${folder}/javadoc/index.html
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${folder}/javadoc
  COMMAND ${Java_JAVADOC_EXECUTABLE} -quiet -Xdoclint:all ${strictness} -notimestamp -noindex --legal-notices none
          -encoding UTF-8 -windowtitle Warproom -d ${folder}/javadoc ${sources}
  DEPENDS ${sources}
  COMMENT "Writing the Javadoc"
  VERBATIM)
add_custom_target(warproom-jar ALL DEPENDS ${WARPROOM_JAR} ${folder}/javadoc/index.html)
set_property(GLOBAL APPEND PROPERTY WARPROOM_INSTALLED_TARGETS warproom-jar)

file(GLOB examples RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS examples/*.java)
foreach(example IN LISTS examples)
  configure_file(${example} ${folder}/${example} COPYONLY)
endforeach()
