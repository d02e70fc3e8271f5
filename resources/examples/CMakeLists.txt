# An example's first comment line is its title in the desktop's list, and the second its description.
file(GLOB examples CONFIGURE_DEPENDS *.cu)
file(MAKE_DIRECTORY ${WARPROOM_SHARE_DIR}/examples)
foreach(example IN LISTS examples)
  configure_file(${example} ${WARPROOM_SHARE_DIR}/examples COPYONLY)
endforeach()
