#include <fftw3.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <numbers>
#include <type_traits>
#include <vector>

#include "physics/field_model.hpp"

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

class SpectralField final : public FieldModel {
 public:
  SpectralField(const Axis& x, double coupling)
      : x_(x), coupling_(coupling), field_(x.points), inverse_wavenumber_(x.points / 2 + 1) {
    for (int m = 1; 2 * m < x.points; ++m) {
      inverse_wavenumber_[m] = x.length() / (2 * std::numbers::pi * m) / x.points;
    }
  }

  void solve(std::span<const double> charge_density) override {
    integrate(charge_density, coupling_, field_);
  }

  [[nodiscard]] std::span<const double> field() const override { return field_; }
  [[nodiscard]] double energy() const override { return electric_energy(field_, x_); }

  [[nodiscard]] std::vector<double> potential() const override {
    std::vector<double> values(x_.points);
    integrate(field_, -1, values);
    return values;
  }

  /// E - time * coupling * (J - mean J). Without the mean, a beam would drive a uniform field.
  void predict(std::span<const double> current, double time,
               std::span<double> later_field) const override {
    const double mean_current = mean_of(current);
    const double rate = time * coupling_;
    for (int i = 0; i < x_.points; ++i)
      later_field[i] = field_[i] - rate * (current[i] - mean_current);
  }

 private:
  [[nodiscard]] fftw_complex* modes() const {
    return reinterpret_cast<fftw_complex*>(spectrum_.get());
  }

  /// result = scale * the integral of `values` that has no mean.
  void integrate(std::span<const double> values, double scale, std::span<double> result) const {
    std::ranges::copy(values, values_.get());
    fftw_execute(forward_.get());
    fftw_complex* mode = modes();
    for (std::size_t m = 0; m < inverse_wavenumber_.size(); ++m) {
      // (a + i b) / (i k) = (b - i a) / k
      const double factor = scale * inverse_wavenumber_[m];
      const double real = mode[m][0];
      mode[m][0] = factor * mode[m][1];
      mode[m][1] = -factor * real;
    }
    fftw_execute(backward_.get());
    std::copy_n(values_.get(), result.size(), result.begin());
  }

  Axis x_;
  double coupling_;
  std::vector<double> field_;
  /// 1 / k, divided by the points since FFTW does not normalise; 0 for the modes left out.
  std::vector<double> inverse_wavenumber_;
  Array values_ = allocate(x_.points);
  Array spectrum_ = allocate(x_.points + 2);
  FftPlan forward_{fftw_plan_dft_r2c_1d(x_.points, values_.get(), modes(), FFTW_ESTIMATE),
                   &fftw_destroy_plan};
  FftPlan backward_{fftw_plan_dft_c2r_1d(x_.points, modes(), values_.get(), FFTW_ESTIMATE),
                    &fftw_destroy_plan};
};

}  // namespace

std::unique_ptr<FieldModel> make_spectral_field(const Axis& x, double coupling) {
  const FreshPlanner planner;
  return std::make_unique<SpectralField>(x, coupling);
}

}  // namespace vlasotile
