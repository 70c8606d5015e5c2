#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>

#include "diagnostics/row.hpp"
#include "moments/species_moments.hpp"

namespace vlasotile {

/// Warns of doubtful physics, once for each cause, and says what to change.
class PhysicsWarnings {
 public:
  /// `setup` must outlive it.
  PhysicsWarnings(const Case& setup, std::function<void(const std::string&)> warn);

  /// Checks the time step, the net charge and the recurrence time, given the initial mean
  /// densities.
  void check_case(std::span<const double> mean_densities) const;
  void check_state(Step step, std::span<const SpeciesHealth> species);
  /// `check_state` must have been called before.
  void check_row(const Diagnostics& row);

 private:
  void check_time_step(std::span<const double> mean_densities) const;
  void check_net_charge(std::span<const double> mean_densities) const;
  void check_number(Step step, std::size_t species, double mean_density);

  const Case& setup_;
  std::function<void(const std::string&)> warn_;
  std::vector<double> initial_densities_;
  /// Species already warned about, so that each warning prints once.
  std::set<std::size_t> at_edge_;
  std::set<std::size_t> drifted_;
  bool overflowed_ = false;
  bool underflowed_ = false;
};

}  // namespace vlasotile
