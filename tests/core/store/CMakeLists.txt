find_package(SQLite3 REQUIRED)
warproom_test(store PRIVATE warproom_test_refusal warproom_store SQLite::SQLite3)
