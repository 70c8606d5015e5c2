#pragma once

#include <fftw3.h>

#include <cstdlib>
#include <memory>
#include <new>
#include <type_traits>

// These are null unless a host program has linked FFTW's threads. The first is new in 3.3.9.
extern "C" int fftw_planner_nthreads();  // NOLINT(readability-redundant-declaration)
#pragma weak fftw_planner_nthreads
#pragma weak fftw_plan_with_nthreads

namespace vlasotile::fftw {

using Array = std::unique_ptr<double, decltype(&fftw_free)>;
using Plan = std::unique_ptr<std::remove_pointer_t<fftw_plan>, decltype(&fftw_destroy_plan)>;

inline Array allocate(int count) {
  Array array(fftw_alloc_real(count), &fftw_free);
  if (!array) throw std::bad_alloc();
  return array;
}

/// FFTW_ESTIMATE times nothing, so every rank picks the same algorithm and gets the same bits. But
/// it follows any wisdom that the process has gathered, and its number of threads. While this lives
/// the planner has neither; a host program gets both back afterwards.
class FreshPlanner {
 public:
  FreshPlanner() {
    if (&fftw_planner_nthreads != nullptr) threads_ = fftw_planner_nthreads();
    if (!wisdom_) throw std::bad_alloc();
    fftw_forget_wisdom();
    if (threads_ > 1) fftw_plan_with_nthreads(1);
  }
  FreshPlanner(const FreshPlanner&) = delete;
  FreshPlanner& operator=(const FreshPlanner&) = delete;
  ~FreshPlanner() {
    if (threads_ > 1) fftw_plan_with_nthreads(threads_);
    fftw_forget_wisdom();
    fftw_import_wisdom_from_string(wisdom_.get());
  }

 private:
  std::unique_ptr<char, void (*)(void*)> wisdom_{fftw_export_wisdom_to_string(), &std::free};
  int threads_ = 1;
};

}  // namespace vlasotile::fftw
