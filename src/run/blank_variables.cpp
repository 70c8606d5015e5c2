#include "run/blank_variables.hpp"

#include <cstdlib>

// These functions run before any shared library's constructor. The sanitizers are not ready then,
// nor are their versions of the C library's functions.
#define VLASOTILE_BEFORE_START __attribute__((no_sanitize("address", "thread", "undefined")))

namespace vlasotile {
namespace {

VLASOTILE_BEFORE_START bool starts_with(const char* text, const char* prefix) {
  for (; *prefix != '\0'; ++text, ++prefix) {
    if (*text != *prefix) return false;
  }
  return true;
}

/// `entry` is NAME=VALUE.
VLASOTILE_BEFORE_START bool is_blank_openmp_variable(const char* entry) {
  if (!starts_with(entry, "OMP_") && !starts_with(entry, "KMP_") && !starts_with(entry, "GOMP_")) {
    return false;
  }
  bool is_in_value = false;
  for (; *entry != '\0'; ++entry) {
    if (is_in_value && *entry != ' ' && *entry != '\t' && *entry != '\r') return false;
    if (*entry == '=') is_in_value = true;
  }
  return true;
}

VLASOTILE_BEFORE_START void remove_blank_variables(int /*argc*/, char** /*argv*/,
                                                   char** environment) {
  char** kept = environment;
  for (char** entry = environment; *entry != nullptr; ++entry) {
    if (!is_blank_openmp_variable(*entry)) *kept++ = *entry;
  }
  *kept = nullptr;
}

[[gnu::section(".preinit_array"),
  gnu::used]] void (*const remove_at_start)(int, char**, char**) = remove_blank_variables;

}  // namespace

bool user_has_set_thread_count() { return std::getenv("OMP_NUM_THREADS") != nullptr; }

}  // namespace vlasotile
