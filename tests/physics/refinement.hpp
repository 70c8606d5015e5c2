#pragma once

#include <fmt/format.h>

#include <cmath>

#include "tests/physics/simulation.hpp"

namespace vlasotile {

inline Overrides grid_of(int x_points, int v_points, int degree) {
  return {fmt::format("space.points={}", x_points),
          fmt::format("species.electrons.v_points={}", v_points),
          fmt::format("scheme.degree={}", degree)};
}

inline Overrides steps_of(int steps, double dt) {
  return {fmt::format("time.steps={}", steps), fmt::format("time.dt={}", dt)};
}

/// From the errors before and after a spacing is halved.
inline double order_of(double coarse_error, double fine_error) {
  return std::log2(coarse_error / fine_error);
}

}  // namespace vlasotile
