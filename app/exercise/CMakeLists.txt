warproom_library(exercise_folders SOURCES catalogue.cpp folders.cpp PUBLIC warproom_formats warproom_home)

warproom_program(warproom-exercise PACKAGE base
  SOURCES authoring.cpp checking.cpp handing_in.cpp lab.cpp main.cpp marks.cpp releasing.cpp report.cpp trial.cpp
          work_folder.cpp
  PRIVATE warproom_exercise_folders warproom_lab_access warproom_terminal)
