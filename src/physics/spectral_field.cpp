#include <fftw3.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <new>
#include <numbers>
#include <type_traits>
#include <vector>

#include "base/array_reductions.hpp"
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
      : x_(x), coupling_(coupling), inverse_wavenumber_(x.points / 2 + 1) {
    for (int m = 1; 2 * m < x.points; ++m) {
      inverse_wavenumber_[m] = x.length() / (2 * std::numbers::pi * m) / x.points;
    }
  }

  /// The field then takes the place of the charge.
  [[nodiscard]] std::span<double> charge_density() override { return {values_.get(), size()}; }
  [[nodiscard]] bool solve() override { return integrate(coupling_, values_); }
  [[nodiscard]] std::span<const double> field() const override { return {values_.get(), size()}; }

  // The FFTs leave nothing to do by parts.
  void take_charge(Part) override {}
  void find_field(Part) override {}

  [[nodiscard]] std::vector<double> potential(std::span<const double> field) override {
    const Array values = allocate(x_.points);
    std::ranges::copy(field, values.get());
    integrate(-1, values);
    return {values.get(), values.get() + size()};
  }

 private:
  [[nodiscard]] std::size_t size() const { return x_.points; }
  [[nodiscard]] fftw_complex* modes() const {
    return reinterpret_cast<fftw_complex*>(spectrum_.get());
  }

  /// Replaces `values` by scale * their integral that has no mean. False if one is not finite.
  bool integrate(double scale, const Array& values) {
    fftw_complex* mode = modes();
    fftw_execute_dft_r2c(forward_.get(), values.get(), mode);
    // Mode 0 is the sum, which can also overflow when every value is finite.
    if (!std::isfinite(mode[0][0]) && !std::isfinite(largest_magnitude({values.get(), size()})))
      return false;
    for (std::size_t m = 0; m < inverse_wavenumber_.size(); ++m) {
      // (a + i b) / (i k) = (b - i a) / k
      const double factor = scale * inverse_wavenumber_[m];
      const double real = mode[m][0];
      mode[m][0] = factor * mode[m][1];
      mode[m][1] = -factor * real;
    }
    fftw_execute_dft_c2r(backward_.get(), mode, values.get());
    return true;
  }

  Axis x_;
  double coupling_;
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
