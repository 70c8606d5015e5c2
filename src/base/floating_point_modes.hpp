#pragma once

#include <cfenv>
#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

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

/// While it lives, this thread takes denormal numbers for zero. Maxwellian tails reach them, and
/// they can be a hundred times slower. All arithmetic that f depends on runs in this mode.
/// It also rounds to nearest and traps nothing, whatever mode a host program left the thread in.
class FlushDenormals {
 public:
  FlushDenormals() : saved_(read()) { write(flushing_mode); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals() { write(saved_); }

 private:
#ifdef __x86_64__
  /// MXCSR's default, with flush-to-zero and denormals-are-zero.
  static constexpr std::uint64_t flushing_mode = 0x1f80 | 0x8040;
  static std::uint64_t read() { return _mm_getcsr(); }
  static void write(std::uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#else
  /// FPCR.FZ.
  static constexpr std::uint64_t flushing_mode = std::uint64_t{1} << 24;
  static std::uint64_t read() {
    std::uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void write(std::uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#endif

  std::uint64_t saved_;
};

}  // namespace vlasotile
