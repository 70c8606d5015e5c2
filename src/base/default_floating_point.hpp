#pragma once

#include <cfenv>

namespace vlasotile {

/// While it lives, this thread rounds to nearest, keeps denormals and traps nothing, whatever a
/// host program or a library linked with -ffast-math has set. The previous modes and exception
/// flags are restored afterwards.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
  ~DefaultFloatingPoint() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

}  // namespace vlasotile
