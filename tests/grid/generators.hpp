#pragma once

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "grid/layout.hpp"
#include "grid/reach.hpp"
#include "grid/tiling.hpp"

/// Each of these draws from RapidCheck, which prints and shrinks the draws of a failing case.
namespace vlasotile {

/// Both ends included.
inline int any_int(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

inline bool any_bool() { return any_int(0, 1) == 1; }

inline int any_degree() { return 3 + 2 * any_int(0, 3); }

/// In eighths of a cell, so that whole cells are common.
inline double any_displacement(int least, int most) { return any_int(8 * least, 8 * most) / 8.0; }

/// Up to four tiles; the last may be short, and the whole axis narrower than a stencil.
inline AxisTiling any_axis(bool periodic) {
  const int tile_points = any_int(2, 9);
  return {any_int(2, 4 * tile_points), tile_points, periodic};
}

inline Tiling any_tiling() {
  Tiling tiling{any_axis(true), {}};
  for (int left = any_int(1, 3); left > 0; --left) tiling.v.push_back(any_axis(any_bool()));
  return tiling;
}

/// Under a cell, or anything up to several periods.
inline OffsetRange any_offsets(const AxisTiling& axis, Interval stencil) {
  if (any_bool()) return offsets_between(-0.5, 0.5, axis, stencil);
  const double least = any_displacement(-3 * axis.points, 3 * axis.points);
  const double spread = any_displacement(0, any_int(0, 3) == 3 ? 2 * axis.points : 2);
  return offsets_between(least, least + spread, axis, stencil);
}

inline Reach any_reach(const Tiling& tiling) {
  Reach reach{stencil_of(any_degree()), {}};
  for (const AxisTiling& v : tiling.v) {
    Reach::Species& species = reach.species.emplace_back();
    species.v = any_offsets(v, reach.stencil);
    for (int row = 0; row < v.tiles(); ++row) {
      species.x.push_back(
          any_offsets(tiling.x_of(static_cast<int>(reach.species.size()) - 1), reach.stencil));
    }
  }
  return reach;
}

/// Often with more ranks than tiles.
inline OwnerMap any_owners(const Tiling& tiling, const Reach& reach, int most_ranks) {
  const int ranks = any_int(1, most_ranks);
  const int kind = any_int(0, 2);
  if (kind == 0) return OwnerMap::strips(tiling, ranks);
  if (kind == 1) return OwnerMap::blocks(tiling, ranks, reach);
  const int along_x = any_int(1, ranks);
  return OwnerMap::blocks(tiling, {along_x, ranks / along_x});
}

constexpr int wrap(std::int64_t index, int period) {
  return static_cast<int>((index % period + period) % period);
}

}  // namespace vlasotile
