# Finds the flags under which this compiler gives right results, and refuses one that cannot.
# Sets vlasotile_arithmetic_flags, vlasotile_arithmetic_link_flags, vlasotile_pragma_flags and
# vlasotile_openmp_definitions.
include(CheckCXXSourceCompiles)

function(vlasotile_refuse_compiler reason)
  message(FATAL_ERROR "${CMAKE_CXX_COMPILER} (${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}) "
    "cannot build vlasotile: ${reason} docs/install.md lists the toolchains that are tested.")
endfunction()

# Sets <result> if <source> compiles with the user's flags and then the further arguments. The answer
# is not kept, since the flags may change between two runs of CMake.
function(vlasotile_compiles result source)
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(CMAKE_REQUIRED_QUIET ON)
  string(JOIN " " CMAKE_REQUIRED_FLAGS ${ARGN})
  check_cxx_source_compiles("${source}" vlasotile_it_compiles)
  set(${result} "${vlasotile_it_compiles}" PARENT_SCOPE)
  unset(vlasotile_it_compiles CACHE)
endfunction()

if(NOT CMAKE_CXX_COMPILER_ID MATCHES "^(GNU|Clang|IntelLLVM|CrayClang|ARMClang|FujitsuClang)$")
  vlasotile_refuse_compiler("its kernels need the extensions of g++ or clang. Set CXX and CC to one of those.")
endif()
# clang takes its standard library from the system's g++, which may be much older.
vlasotile_compiles(vlasotile_has_cxx20 [[
#include <algorithm>
#include <bit>
#include <charconv>
#include <memory>
#include <span>
auto use(std::span<char> text, double value) {
  std::ranges::sort(text);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return std::make_unique_for_overwrite<double[]>(std::bit_cast<unsigned long>(value));
}
]])
if(NOT vlasotile_has_cxx20)
  vlasotile_refuse_compiler("it, or its standard library, lacks parts of C++20. Use g++ 11 or later, or clang 14 or later with the library of such a g++.")
endif()
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|aarch64|arm64")
  vlasotile_refuse_compiler("it compiles for ${CMAKE_SYSTEM_PROCESSOR}, and there are kernels for x86-64 and Arm64 alone.")
endif()

# These follow the user's flags, and so win over -ffast-math, -Ofast and the default of icpx.
# Reassociation would optimise the exact sums away, and contraction would make a point's bits depend
# on the code path that computed it. -fno-fast-math resets the contraction, so it comes first.
set(vlasotile_arithmetic_flags -fno-fast-math -ffp-contract=off)
# Without these the linker adds start-up code that flushes denormals in the whole process.
set(vlasotile_arithmetic_link_flags -fno-fast-math -fno-unsafe-math-optimizations)
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # clang warns that they override the user's.
  list(APPEND vlasotile_arithmetic_flags
    -Wno-unknown-warning-option -Wno-overriding-option -Wno-overriding-t-option)
endif()
vlasotile_compiles(vlasotile_rounds_as_written [[
#include <cfloat>
static_assert(FLT_EVAL_METHOD == 0 && sizeof(0.1) == sizeof(double));
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || __FINITE_MATH_ONLY__
#error
#endif
]] ${vlasotile_arithmetic_flags})
if(NOT vlasotile_rounds_as_written)
  vlasotile_refuse_compiler("with the flags \"${CMAKE_CXX_FLAGS}\" it does not round each operation to double precision, which the exact sums need. Remove flags such as -mfpmath=387.")
endif()

# A directive that is ignored runs its block on every thread, so it must fail the build. -w would
# silence even that error.
set(vlasotile_pragma_flags -Werror=unknown-pragmas)
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(APPEND vlasotile_pragma_flags -Werror=source-uses-openmp)
endif()
string(TOUPPER "CMAKE_CXX_FLAGS_${CMAKE_BUILD_TYPE}" vlasotile_flags_of_build_type)
foreach(flags IN ITEMS CMAKE_CXX_FLAGS ${vlasotile_flags_of_build_type})
  string(REGEX REPLACE "(^| )(-w|--no-warnings)( |$)" " " ${flags} "${${flags}}")
endforeach()

function(vlasotile_knows_directive result directive)
  vlasotile_compiles(known "void count(int& n) {\n#pragma omp ${directive}\n++n;\n}"
    ${OpenMP_CXX_FLAGS} ${vlasotile_pragma_flags})
  set(${result} "${known}" PARENT_SCOPE)
endfunction()

# Call it once OpenMP has been found.
function(vlasotile_check_openmp)
  vlasotile_knows_directive(takes_any "no_such_directive")
  if(takes_any)
    vlasotile_refuse_compiler("with the flags \"${CMAKE_CXX_FLAGS}\" it passes over an OpenMP directive that it does not know, and the results could be wrong without a sign.")
  endif()
  vlasotile_knows_directive(has_masked "masked")
  if(NOT has_masked)
    # g++ 11 has only the name of before OpenMP 5.1, of which later compilers warn. OpenMP expands
    # macros in directives.
    set(vlasotile_openmp_definitions masked=master PARENT_SCOPE)
  endif()
endfunction()
