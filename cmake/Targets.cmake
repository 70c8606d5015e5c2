# vlasotile_configure(<target> [-O0|-O1]) gives a target the project's language level, include roots,
# arithmetic, warnings and sanitizers. The level replaces the build type's, and shortens the build:
# -O1 suits code that runs between stages, and -O0 code that runs once.
function(vlasotile_configure target)
  if(NOT VLASOTILE_SANITIZE MATCHES fuzzer)
    target_compile_options(${target} PRIVATE "$<$<NOT:$<CONFIG:Debug>>:${ARGN}>")
  endif()
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF
    UNITY_BUILD "${VLASOTILE_UNITY_BUILD}" UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${target} PRIVATE
    "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/include")
  target_compile_definitions(${target} PRIVATE ${vlasotile_openmp_definitions})
  target_compile_options(${target} PRIVATE ${vlasotile_arithmetic_flags}
    -Wall -Wextra -Wpedantic -Wshadow ${vlasotile_pragma_flags} $<$<BOOL:${VLASOTILE_WERROR}>:-Werror>)
  target_link_options(${target} PRIVATE ${vlasotile_arithmetic_link_flags})
  if(VLASOTILE_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=${VLASOTILE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PRIVATE -fsanitize=${VLASOTILE_SANITIZE})
  endif()
endfunction()

# vlasotile_library(<name> [-O0|-O1] SOURCES ... [PUBLIC ...] [PRIVATE ...]) adds the internal library
# vlasotile_<name>.
function(vlasotile_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(vlasotile_${name} STATIC ${arg_SOURCES})
  vlasotile_configure(vlasotile_${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(vlasotile_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()
