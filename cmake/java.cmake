find_package(Java 17 REQUIRED COMPONENTS Development)

set(WARPROOM_JAR ${WARPROOM_SHARE_DIR}/java/warproom.jar)
set(WARPROOM_JAVAC ${Java_JAVAC_EXECUTABLE} --release 17 -encoding UTF-8 -Xlint:all)
if(WARPROOM_WARNINGS_AS_ERRORS)
  list(APPEND WARPROOM_JAVAC -Werror)
endif()

# warproom_jar(TARGET FILE SOURCES ... [CLASS_PATH ...]) makes a jar of a program that uses the library.
function(warproom_jar target jar)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;CLASS_PATH")
  set(classes ${CMAKE_CURRENT_BINARY_DIR}/${target}-classes)
  list(JOIN arg_CLASS_PATH ":" further)
  string(JOIN ":" class_path ${WARPROOM_JAR} ${further})
  cmake_path(GET jar PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  # Debian's jars name others in their manifests that are not there.
  add_custom_command(OUTPUT ${jar}
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
    COMMAND ${WARPROOM_JAVAC} -Xlint:-path -cp ${class_path} -d ${classes} ${arg_SOURCES}
    COMMAND ${Java_JAR_EXECUTABLE} --create --file ${jar} -C ${classes} .
    DEPENDS ${arg_SOURCES} ${WARPROOM_JAR}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Building ${target}"
    VERBATIM)
  add_custom_target(${target} ALL DEPENDS ${jar})
  add_dependencies(${target} warproom-jar)
endfunction()
