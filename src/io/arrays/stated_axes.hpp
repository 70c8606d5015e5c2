#pragma once

#include "io/arrays/stored_array.hpp"

namespace vlasotile::arrays {

enum class Role : std::uint8_t { unknown, x, v, time };

/// The evenly spaced points at which a file says that the values along an index lie.
struct Points {
  /// Where it says so, for a message: "its coordinates /v".
  std::string source;
  double first = 0;
  /// Negative if they descend; not a number if there is only one.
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

/// For each index, from dimension scales, netCDF's coordinates or openPMD's attributes. Coordinates
/// are read only where an index has up to `most_points`. Throws Error.
[[nodiscard]] std::vector<StatedAxis> stated_axes(const Listing& file, const StoredArray& array,
                                                  const OpenArray& open, std::int64_t most_points);

/// The vectors beside an array that are named for the `role`, and are as long as the `count` of its
/// cells or of their edges.
[[nodiscard]] std::vector<Points> points_beside(const Listing& file, const StoredArray& array,
                                                Role role, std::int64_t count);

}  // namespace vlasotile::arrays
