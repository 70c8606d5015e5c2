# Code that no step waits for compiles much sooner at -O1. These flags follow the build type's.
set(vlasotile_cold_flags $<$<NOT:$<CONFIG:Debug>>:-O1>)
set(vlasotile_hot_flags $<$<AND:$<NOT:$<CONFIG:Debug>>,$<NOT:$<BOOL:${VLASOTILE_SANITIZE}>>>:-O3>)

# vlasotile_configure(<target> [COLD]) gives a target the project's language level, include roots,
# arithmetic, warnings and sanitizers. A unity build compiles all its sources as one.
function(vlasotile_configure target)
  if(COLD IN_LIST ARGN)
    target_compile_options(${target} PRIVATE ${vlasotile_cold_flags})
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

# vlasotile_library(<name> [COLD] SOURCES ... [PUBLIC ...] [PRIVATE ...]) adds the internal library
# vlasotile_<name>.
function(vlasotile_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(vlasotile_${name} STATIC ${arg_SOURCES})
  vlasotile_configure(vlasotile_${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(vlasotile_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()
