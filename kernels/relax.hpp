#pragma once

#include "kernels/flow_jobs.hpp"
#include "kernels/kicked_rows.hpp"
#include "kernels/vector.hpp"

namespace vlasotile::VLASOTILE_LEVEL {

/// Relaxes a vector of columns in some rows, all but for the rest. `place` is that of the first
/// column in the job's arrays, and `of_v` points to the first row's factor.
template <int Rows>
[[gnu::always_inline]] inline void relax(Vector (&f)[Rows], const RelaxJob& job, int place,
                                         const double* of_v) {
  const Vector retained = load(job.retained + place);
  VLASOTILE_UNROLLED
  for (int r = 0; r < Rows; ++r) f[r] *= retained;
  const double* of_x = job.of_x + place;
  for (int product = 0; product < job.products; ++product) {
    const Vector factor = load(of_x);
    VLASOTILE_UNROLLED
    for (int r = 0; r < Rows; ++r) f[r] = multiply_add(factor, Vector(of_v[r]), f[r]);
    of_x += job.x_stride;
    of_v += job.v_stride;
  }
}

/// Adds the rest to `columns` of some kicked `rows`, with each image's taken at its source.
inline void add_rest_to_window(const Advection& job, Interval rows, Interval columns,
                               const KickedRows& kicked) {
  const RelaxJob& relaxation = *job.relaxation;
  if (relaxation.add_rest == nullptr) return;
  for (int row = rows.lo; row < rows.hi; ++row) {
    for (int index = 0; index < job.window.x_parts; ++index) {
      const AxisPart& part = job.window.x[index];
      const Interval cells = intersect(part.cells, columns);
      if (cells.empty()) continue;
      if (part.mirrored) {
        const int end = part.source.hi - (cells.lo - part.cells.lo);
        relaxation.add_rest(relaxation.context, relaxation.rows - 1 - row,
                            {end - cells.size(), end}, kicked.at(row - rows.lo, cells.hi - 1), -1);
      } else {
        relaxation.add_rest(relaxation.context, row, shift(cells, part.source.lo - part.cells.lo),
                            kicked.at(row - rows.lo, cells.lo), 1);
      }
    }
  }
}

}  // namespace vlasotile::VLASOTILE_LEVEL
