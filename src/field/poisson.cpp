#include "field/poisson.hpp"

#include <fftw3.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <numbers>
#include <type_traits>
#include <vector>

// These are null unless a host program has linked FFTW's threads. The first is new in 3.3.9.
extern "C" int fftw_planner_nthreads();  // NOLINT(readability-redundant-declaration)
#pragma weak fftw_planner_nthreads
#pragma weak fftw_plan_with_nthreads

namespace vlasotile {
namespace {

using Array = std::unique_ptr<double, decltype(&fftw_free)>;
using FftPlan = std::unique_ptr<std::remove_pointer_t<fftw_plan>, decltype(&fftw_destroy_plan)>;

Array allocate(int count) {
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

}  // namespace

struct PoissonSolver::Transforms {
  explicit Transforms(const Axis& x)
      : inverse_wavenumber(x.points / 2 + 1),
        values(allocate(x.points)),
        spectrum(allocate(x.points + 2)),
        forward(fftw_plan_dft_r2c_1d(x.points, values.get(), modes(), FFTW_ESTIMATE),
                &fftw_destroy_plan),
        backward(fftw_plan_dft_c2r_1d(x.points, modes(), values.get(), FFTW_ESTIMATE),
                 &fftw_destroy_plan) {
    for (int m = 1; 2 * m < x.points; ++m) {
      inverse_wavenumber[m] = x.length() / (2 * std::numbers::pi * m) / x.points;
    }
  }

  [[nodiscard]] fftw_complex* modes() const {
    return reinterpret_cast<fftw_complex*>(spectrum.get());
  }

  /// 1 / k, divided by the points since FFTW does not normalise; 0 for the modes left out.
  std::vector<double> inverse_wavenumber;
  Array values;
  Array spectrum;
  FftPlan forward;
  FftPlan backward;
};

PoissonSolver::PoissonSolver(const Axis& x, double coupling) : coupling_(coupling) {
  const FreshPlanner planner;
  transforms_ = std::make_unique<Transforms>(x);
}

PoissonSolver::~PoissonSolver() = default;

void PoissonSolver::field(std::span<const double> charge_density, std::span<double> result) {
  integrate(charge_density, coupling_, result);
}

void PoissonSolver::potential(std::span<const double> field, std::span<double> result) {
  integrate(field, -1, result);
}

void PoissonSolver::integrate(std::span<const double> values, double scale,
                              std::span<double> result) {
  const Transforms& transforms = *transforms_;
  std::ranges::copy(values, transforms.values.get());
  fftw_execute(transforms.forward.get());
  fftw_complex* modes = transforms.modes();
  for (std::size_t m = 0; m < transforms.inverse_wavenumber.size(); ++m) {
    // (a + i b) / (i k) = (b - i a) / k
    const double factor = scale * transforms.inverse_wavenumber[m];
    const double real = modes[m][0];
    modes[m][0] = factor * modes[m][1];
    modes[m][1] = -factor * real;
  }
  fftw_execute(transforms.backward.get());
  std::copy_n(transforms.values.get(), result.size(), result.begin());
}

}  // namespace vlasotile
