// clang includes this header in every CUDA program, and a toolkit without cuRAND lacks it.
