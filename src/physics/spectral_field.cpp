#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "base/array_reductions.hpp"
#include "physics/fftw.hpp"
#include "physics/field_model.hpp"

namespace vlasotile {
namespace {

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
  [[nodiscard]] bool solve(const PerSide<WallCondition>&) override {
    return integrate(coupling_, values_);
  }
  [[nodiscard]] std::span<const double> field() const override { return {values_.get(), size()}; }

  // The FFTs leave nothing to do by parts.
  void take_charge(Part) override {}
  void find_field(Part) override {}

  void find_potential(std::span<double> potential) override {
    std::ranges::copy(field(), potential_.get());
    integrate(-1, potential_);
    std::copy_n(potential_.get(), size(), potential.begin());
  }

 private:
  [[nodiscard]] std::size_t size() const { return x_.points; }
  [[nodiscard]] fftw_complex* modes() const {
    return reinterpret_cast<fftw_complex*>(spectrum_.get());
  }

  /// Replaces `values` by scale * their integral that has no mean. False if one is not finite.
  bool integrate(double scale, const fftw::Array& values) {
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
  fftw::Array values_ = fftw::allocate(x_.points);
  fftw::Array potential_ = fftw::allocate(x_.points);
  fftw::Array spectrum_ = fftw::allocate(x_.points + 2);
  fftw::Plan forward_{fftw_plan_dft_r2c_1d(x_.points, values_.get(), modes(), FFTW_ESTIMATE),
                      &fftw_destroy_plan};
  fftw::Plan backward_{fftw_plan_dft_c2r_1d(x_.points, modes(), values_.get(), FFTW_ESTIMATE),
                       &fftw_destroy_plan};
};

}  // namespace

std::unique_ptr<FieldModel> make_spectral_field(const Axis& x, double coupling) {
  const fftw::FreshPlanner planner;
  return std::make_unique<SpectralField>(x, coupling);
}

}  // namespace vlasotile
