# `cpack` in the build folder makes the Debian packages, in packages/. dpkg-shlibdeps finds the libraries that each
# is linked with; what is listed here is what they start or open at run time.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME warproom)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "")
set(CPACK_PACKAGE_CONTACT "Warproom maintainers <root@localhost>" CACHE STRING "The packages' Maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
# So that the units name /usr, and not the folder in which a package is put together.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION education)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${WARPROOM_LIB_DIR})
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_COMPONENTS_ALL "")

# warproom_package(WORD SUMMARY DESCRIPTION [SERVICE name] [PARTS ...] [DEPENDS ...] [RECOMMENDS ...] [SUGGESTS ...])
# PARTS are other packages of ours, which must be of the same version.
function(warproom_package package summary description)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "SERVICE" "PARTS;DEPENDS;RECOMMENDS;SUGGESTS")
  string(TOUPPER ${package} upper)
  list(TRANSFORM arg_PARTS REPLACE ".+" "warproom-\\0 (= ${PROJECT_VERSION})")
  list(APPEND arg_DEPENDS ${arg_PARTS})
  if(arg_SERVICE)
    list(APPEND arg_DEPENDS "systemd | systemd-standalone-sysusers | systemd-sysusers")
    set(service warproom-${arg_SERVICE})
    foreach(script postinst prerm postrm)
      list(APPEND scripts ${PROJECT_BINARY_DIR}/debian/${package}/${script})
      configure_file(resources/system/debian/${script}.sh debian/${package}/${script} @ONLY)
    endforeach()
    set(CPACK_DEBIAN_${upper}_PACKAGE_CONTROL_EXTRA ${scripts} PARENT_SCOPE)
  endif()
  foreach(relation DEPENDS RECOMMENDS SUGGESTS)
    list(JOIN arg_${relation} ", " names)
    set(CPACK_DEBIAN_${upper}_PACKAGE_${relation} "${names}" PARENT_SCOPE)
  endforeach()
  set(CPACK_DEBIAN_${upper}_DESCRIPTION "${summary}\n${description}" PARENT_SCOPE)
  set(CPACK_COMPONENTS_ALL ${CPACK_COMPONENTS_ALL} ${package} PARENT_SCOPE)
  install(FILES resources/system/debian/copyright DESTINATION share/doc/warproom-${package} COMPONENT ${package})
endfunction()

warproom_package(base "share a few GPUs with a CUDA class: command line"
  "The warproom command, the bundled course and the manual."
  DEPENDS tzdata
  SUGGESTS bash-completion)
warproom_package(hub "share a few GPUs with a CUDA class: coordinator"
  "The lab's people, pools, queue, coursework and statistics."
  SERVICE hub PARTS base
  RECOMMENDS ca-certificates "libldap-2.5-0 | libldap2"
  SUGGESTS slurm-client)
if(WARPROOM_WITH_CUDA)
  # Debian 12's CUDA is too old, and a toolkit from conda or NVIDIA's installer is no package at all.
  warproom_package(client "share a few GPUs with a CUDA class: lab PC"
    "The agent, the forwarding libraries and the CPU device's compiler.\nThe libraries are private: NVIDIA's own are left alone."
    SERVICE agent PARTS base
    DEPENDS clang-19 g++
    RECOMMENDS cuda-toolkit-${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR} make ocl-icd-opencl-dev
    SUGGESTS default-jdk-headless)
  warproom_package(node "share a few GPUs with a CUDA class: GPU server"
    "Serves this machine's devices to a lab, each run in a sandbox.\nA GPU needs NVIDIA's driver."
    SERVICE node PARTS client
    DEPENDS "bubblewrap (>= 0.7)"
    RECOMMENDS libopenblas0-pthread
    SUGGESTS pocl-opencl-icd)
  set(desktop_parts client)
  set(own_lab warproom-hub warproom-node)
else()
  set(desktop_parts base)
endif()
if(WARPROOM_WITH_DESKTOP)
  warproom_package(desktop "share a few GPUs with a CUDA class: desktop"
    "The window for students, instructors and admins.\nWith the hub and the node it also runs a lab of one's own."
    PARTS ${desktop_parts}
    DEPENDS fonts-dejavu-core fonts-inter qt6-qpa-plugins
    RECOMMENDS pkexec ${own_lab})
endif()

include(CPack)
