# Parsing the standard library and Qt is half of all compiling, so each is parsed once. Lint goes without
# these headers, and so still finds a missing include.
option(WARPROOM_PRECOMPILED_HEADERS "Parse the standard library and Qt once" ON)
if(NOT WARPROOM_PRECOMPILED_HEADERS OR WARPROOM_SANITIZE_THREADS OR NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  return()
endif()

# A header fits only sources with the same flags, and Qt asks for this one even in programs.
add_compile_options(-fPIC $<$<COMPILE_LANGUAGE:CXX>:-fpch-preprocess>)
# A source with flags of its own reads the plain headers instead.
set(CMAKE_PCH_WARN_INVALID OFF)

function(warproom_precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LINK" "HEADERS")
  set(headers algorithm array atomic charconv chrono cmath condition_variable cstring deque filesystem functional
              map memory mutex numeric optional ranges set span string thread unordered_map variant vector
              ${arg_HEADERS})
  list(TRANSFORM headers REPLACE ".+" "<\\0>")
  file(CONFIGURE OUTPUT precompiled/empty.cpp CONTENT "")
  add_library(warproom_precompiled_${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/precompiled/empty.cpp)
  target_precompile_headers(warproom_precompiled_${name} PRIVATE ${headers})
  target_link_libraries(warproom_precompiled_${name} PRIVATE ${arg_LINK})
endfunction()

function(warproom_reuse_headers folder)
  file(RELATIVE_PATH place ${PROJECT_SOURCE_DIR} ${folder})
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_target_property(links ${target} LINK_LIBRARIES)
    get_target_property(sources ${target} SOURCES)
    if(NOT type MATCHES "^(EXECUTABLE|STATIC_LIBRARY|SHARED_LIBRARY)$" OR sources MATCHES "\\.c(;|$)")
      continue()
    elseif(links MATCHES "Qt6::Widgets|warproom_desktop|warproom_window_driver")
      set(name widgets)
    elseif(links MATCHES "Qt6::Test")
      set(name tests)
    else()
      set(name plain)
    endif()
    target_precompile_headers(${target} REUSE_FROM warproom_precompiled_${name})
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(inner IN LISTS folders)
    warproom_reuse_headers(${inner})
  endforeach()
endfunction()

function(warproom_add_precompiled_headers)
  warproom_precompile(plain)
  # What <QTest> includes. It cannot be here itself, as it reads macros that differ between tests.
  set(core QAbstractItemModel QCborArray QCborMap QCoreApplication QDateTime QEventLoop QJsonArray QJsonDocument
           QJsonObject QMetaMethod QProcess QSharedPointer QTemporaryDir QThread QTimer QUrl QUuid QVariant)
  if(WARPROOM_WITH_TESTS)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Core)
    warproom_precompile(tests LINK Qt6::Core HEADERS ${core})
  endif()
  if(WARPROOM_WITH_DESKTOP)
    warproom_precompile(widgets LINK Qt6::Widgets
      HEADERS ${core} QApplication QBoxLayout QComboBox QDialog QGraphicsView QKeyEvent QLabel QLineEdit QMenu
              QPainter QPlainTextEdit QPushButton QStackedLayout QTableView)
  endif()
  warproom_reuse_headers(${PROJECT_SOURCE_DIR})
endfunction()
cmake_language(DEFER CALL warproom_add_precompiled_headers)
