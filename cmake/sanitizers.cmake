option(WARPROOM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(WARPROOM_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
  # Instrumentation makes GCC warn of things that cannot happen.
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
endif()
