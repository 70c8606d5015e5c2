#pragma once

#include "grid/axis.hpp"
#include "io/arrays/stored_array.hpp"
#include "stepper/states.hpp"

namespace vlasotile::arrays {

/// An array as the f of a grid.
struct PlacedArray {
  /// Throws Error.
  ReadDistribution read;
  StartSource source;
};

/// Reads an array of `file` as its metadata describes it: the order and direction of its axes, its
/// scale and its offset. Nothing is interpolated. Throws Error if it lies on another grid.
[[nodiscard]] PlacedArray place_on_grid(const Listing& file, const StoredArray& array,
                                        const Axis& x, const Species& species);

}  // namespace vlasotile::arrays
