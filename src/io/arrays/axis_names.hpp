#pragma once

#include <string>

#include "io/arrays/stated_axes.hpp"

namespace vlasotile::arrays {

/// What the name of a dimension stands for: x, z and position; v, vx, u, v_ions and velocity.
[[nodiscard]] Role role_of_dimension(const std::string& name);

/// How surely an array of this name holds the coordinates of an axis of a species: 2 if it is named
/// for both, as v_ions and vi are; 1 for the axis alone, as v and x_grid are; and else 0. It is
/// stricter than for a dimension, since E_x, f_v and u are data.
[[nodiscard]] int certainty_of_coordinates(const std::string& name, Role role,
                                           const std::string& species);

[[nodiscard]] inline bool is_named_for_an_axis(const std::string& name,
                                               const std::string& species) {
  return certainty_of_coordinates(name, Role::x, species) +
             certainty_of_coordinates(name, Role::v, species) >
         0;
}

}  // namespace vlasotile::arrays
