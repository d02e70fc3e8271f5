# An installation is the build folder's bin, lib and share, with the files of resources/system. Each part is a
# component of `cmake --install`, and a Debian package.
set(WARPROOM_PACKAGES base client hub node desktop)

# Folders of the build that hold no target, such as share/warproom, each in the same place under the prefix.
function(warproom_install_folders package)
  foreach(folder IN LISTS ARGN)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/${folder}/ DESTINATION ${folder} COMPONENT ${package}
            USE_SOURCE_PERMISSIONS OPTIONAL)
  endforeach()
endfunction()

# A file that names the prefix as @prefix@. That is known only when installing.
function(warproom_install_filled_in package template destination)
  cmake_path(ABSOLUTE_PATH template)
  cmake_path(GET template STEM LAST_ONLY name)
  install(CODE "
    get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}\" ABSOLUTE)
    set(file \"\${prefix}/${destination}/${name}\")
    message(STATUS \"Installing: \$ENV{DESTDIR}\${file}\")
    configure_file(\"${template}\" \"\$ENV{DESTDIR}\${file}\" @ONLY NO_SOURCE_PERMISSIONS)
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES \"\${file}\")"
    COMPONENT ${package})
endfunction()

function(warproom_install_target target package)
  if(NOT package IN_LIST WARPROOM_PACKAGES)
    message(FATAL_ERROR "${target} names the package '${package}'. Use one of: ${WARPROOM_PACKAGES}")
  endif()
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    get_target_property(folder ${target} RUNTIME_OUTPUT_DIRECTORY)
  else()
    get_target_property(folder ${target} LIBRARY_OUTPUT_DIRECTORY)
    # A stand-in for one of NVIDIA's libraries finds the others beside it, and nothing else finds any of them.
    set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN)
  endif()
  file(RELATIVE_PATH destination ${PROJECT_BINARY_DIR} ${folder})
  install(TARGETS ${target} DESTINATION ${destination} COMPONENT ${package})
endfunction()

function(warproom_install_targets folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(package ${target} WARPROOM_PACKAGE)
    if(package)
      warproom_install_target(${target} ${package})
      set_property(GLOBAL APPEND PROPERTY WARPROOM_INSTALLED_TARGETS ${target})
    endif()
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(inner IN LISTS folders)
    warproom_install_targets(${inner})
  endforeach()
endfunction()

# Once every target has been defined.
function(warproom_install)
  warproom_install_targets(${PROJECT_SOURCE_DIR})
  warproom_install_folders(base share/warproom share/man share/bash-completion)
  warproom_install_folders(client lib/warproom/cpu)
  install(FILES ${WARPROOM_LIB_DIR}/opencl/warproom.icd DESTINATION lib/warproom/opencl COMPONENT client OPTIONAL)
  install(FILES README.md LICENSE DESTINATION share/doc/warproom COMPONENT base)
  install(DIRECTORY docs DESTINATION share/doc/warproom COMPONENT base)

  get_property(targets GLOBAL PROPERTY WARPROOM_INSTALLED_TARGETS)
  add_custom_target(installable)
  add_dependencies(installable manual ${targets})
endfunction()
