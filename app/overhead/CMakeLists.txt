warproom_program(warproom-overhead PACKAGE base
  SOURCES errand.cpp main.cpp
  PRIVATE warproom_cli_words warproom_exercise_folders warproom_job_client warproom_lab_access warproom_statistics
          warproom_terminal)
