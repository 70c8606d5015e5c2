#pragma once

#include "kernels/kernels.hpp"

/// The entries of this level's `Kernels`.
namespace vlasotile::VLASOTILE_LEVEL {

void kick_drift(const Advection& job);
void unsplit(const Advection& job);
void add_columns(const TargetBlock& block, const ColumnSums& sums);
double add_parts(const double* values, int count, ExactSumScale scale, double* high, double* low);
double add_parts_to_total(const double* values, int count, ExactSumScale scale, double* high,
                          double* low);
double least(const double* values, int count);

/// The given rows of a block.
[[gnu::always_inline]] inline TargetBlock rows_of(const TargetBlock& block, Interval rows) {
  return {
      {block.box.x, rows}, block.first + (rows.lo - block.box.v.lo) * block.stride, block.stride};
}

}  // namespace vlasotile::VLASOTILE_LEVEL
