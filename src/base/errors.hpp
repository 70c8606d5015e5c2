#pragma once

#include <exception>

#include "vlasotile/errors.hpp"

namespace vlasotile {

/// The message for a std::bad_alloc.
inline constexpr const char* out_of_memory = "out of memory; use fewer points or more nodes";

/// A failure that leaves the solver intact and at a whole step, so that a checkpoint can be
/// written.
class ResumableError : public RunError {
 public:
  using RunError::RunError;
};

/// Runs `work`, and returns false if it throws an `Error`.
template <typename Error, typename Work>
bool succeeds(const Work& work) {
  try {
    work();
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Keeps an exception for later where none may be thrown, as in an OpenMP region.
class DeferredError {
 public:
  /// Runs `work` and keeps what it throws. Does nothing once an error is kept.
  template <typename Work>
  void attempt(const Work& work) noexcept {
    try {
      if (!error_) work();
    } catch (...) {
      error_ = std::current_exception();
    }
  }

  [[nodiscard]] bool occurred() const { return error_ != nullptr; }
  void rethrow_if_any() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::exception_ptr error_;
};

}  // namespace vlasotile
