#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

namespace vlasotile {

/// The causes that warnings have named so far. One cause has many symptoms, and gets one message.
struct Verdicts {
  std::function<void(const std::string&)> warn;
  /// A cause has been named from which any later symptom may follow, such as too long a step.
  bool everything = false;
  /// Some cause that spoils the balance of energy has been named.
  bool energy = false;
  /// Species whose v_points has been blamed.
  std::set<std::size_t> coarse_in_v = {};
  /// Species with a named cause for reaching the edge of v_range and losing particles.
  std::set<std::size_t> edge = {};
  /// The times from which that cause is a recurrence, by species.
  std::map<std::size_t, double> recurred_at = {};

  void blame_v_points(std::size_t species) {
    coarse_in_v.insert(species);
    edge.insert(species);
    energy = true;
  }
};

/// omega_p dt is warned of above this where the plasma is densest. It leaves room for a ripple of a
/// tenth on a plasma that is just within the limit, 1, for the mean density.
inline constexpr double most_local_phase_per_step = 1.05;
/// Of the largest initial |f|.
inline constexpr double most_at_edge = 1e-6;

}  // namespace vlasotile
