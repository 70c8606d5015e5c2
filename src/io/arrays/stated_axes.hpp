#pragma once

#include "io/arrays/stored_array.hpp"

namespace vlasotile::arrays {

enum class Role : std::uint8_t { unknown, x, v, time };

/// The evenly spaced points at which a file says that the values along an index lie.
struct Points {
  /// Where it says so, for a message: "the coordinates /v".
  std::string source;
  double first = 0;
  /// Negative if they descend.
  double step = 0;
  std::int64_t count = 0;
  /// The farthest that one lies from its even place.
  double unevenness = 0;
};

/// What a file says of one index of an array.
struct StatedAxis {
  std::string name;
  Role role = Role::unknown;
  /// Several if the file can be read in several ways, of which one must fit.
  std::vector<Points> points;
};

struct StatedAxes {
  /// One for each index.
  std::vector<StatedAxis> of_indices;
  /// From vectors that are only named for an axis, and that nothing ties to an index.
  std::vector<Points> loose_x;
  std::vector<Points> loose_v;
};

/// From dimension scales and labels, netCDF's coordinates, openPMD's attributes, and vectors or
/// meshgrids named x and v. Coordinates of more than `most_points` are not read.
[[nodiscard]] StatedAxes stated_axes(const Listing& file, const StoredArray& array,
                                     const OpenArray& open, const std::string& species,
                                     std::int64_t most_points);

}  // namespace vlasotile::arrays
