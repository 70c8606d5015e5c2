find_program(VLASOTILE_PYTHON python3 HINTS "${PROJECT_SOURCE_DIR}/.venv/bin"
  DOC "A Python with the packages that scripts/pyproject.toml lists for tests")

# vlasotile_pytest(<name> IMPORTS ...) registers pytest on the folder <name>, with what launch.py
# needs in its environment. Where one of the IMPORTS is missing the test is disabled, or under
# VLASOTILE_REQUIRE_ALL_TESTS left to fail.
function(vlasotile_pytest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "IMPORTS")
  string(JOIN " " mpiexec "'${MPIEXEC_EXECUTABLE}'" ${MPIEXEC_NUMPROC_FLAG} "{ranks}" ${MPIEXEC_PREFLAGS})
  vlasotile_add_test(${name} SLOW
    COMMAND "${VLASOTILE_PYTHON}" -m pytest -q -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}/${name}"
    ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts:${PROJECT_SOURCE_DIR}/tests/cli"
                "VLASOTILE=$<TARGET_FILE:vlasotile_program>" "VLASOTILE_MPIEXEC=${mpiexec}")

  if(VLASOTILE_REQUIRE_ALL_TESTS)
    return()
  endif()
  string(JOIN ", " imports ${arg_IMPORTS})
  execute_process(COMMAND "${VLASOTILE_PYTHON}" -c "import ${imports}"
    RESULT_VARIABLE import_status OUTPUT_QUIET ERROR_QUIET)
  if(NOT import_status EQUAL 0)
    message(STATUS "The test `${name}` is disabled: ${VLASOTILE_PYTHON} lacks packages that scripts/test installs")
    set_tests_properties(${name} PROPERTIES DISABLED ON)
  endif()
endfunction()
