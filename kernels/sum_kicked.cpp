#include "kernels/kick.hpp"
#include "kernels/level.hpp"
#include "kernels/parts.hpp"

/// Each kicked value goes from its register into the sums of its column and of its row.
namespace vlasotile::VLASOTILE_LEVEL {
namespace {

/// Adds `Rows` rows from the box's `row`-th on, and returns the largest |f| of each lane.
template <int Rows, int Taps>
[[gnu::noinline, gnu::flatten]] Vector add_kicked_rows(const Advection& job,
                                                       const Kick<Taps>& kicks, int row,
                                                       const RowSums& of_rows) {
  const Box box = job.target.box;
  const ColumnSums of_columns = job.sums;
  const ExactSumScale scale = of_rows.scale;
  Vector v[Rows];
  Vector v_squared[Rows];
  Parts row_parts[Rows];
  for (int r = 0; r < Rows; ++r) {
    v[r] = Vector(of_columns.velocity[box.v.lo + row + r]);
    v_squared[r] = v[r] * v[r];
    row_parts[r] = {Vector(0.0), Vector(0.0)};
  }

  Vector largest(0.0);
  const bool prefetches = job.access != MemoryAccess::resident;
  kicks.template run<Rows>(row, box.x, prefetches, [&](const KickLaneGroup& lane_group, auto kick) {
    Vector kicked[Rows];
    kick([&](int r, Vector value) { kicked[r] = value; });
    const int place = lane_group.x - box.x.lo;
    Vector density = load(of_columns.density + place);
    Vector flux = load(of_columns.flux + place);
    Vector second = load(of_columns.second + place);
    VLASOTILE_UNROLLED
    for (int r = 0; r < Rows; ++r) {
      const Vector f = kicked[r];
      density += f;
      flux = multiply_add(v[r], f, flux);
      second = multiply_add(v_squared[r], f, second);
      const Parts parts = parts_of(f, scale);
      row_parts[r].high += parts.high;
      row_parts[r].low += parts.low;
      largest = xsimd::max(largest, xsimd::abs(f));
    }
    store(of_columns.density + place, density);
    store(of_columns.flux + place, flux);
    store(of_columns.second + place, second);
  });

  for (int r = 0; r < Rows; ++r) {
    of_rows.high[row + r] += sum_of_lanes(row_parts[r].high);
    of_rows.low[row + r] += sum_of_lanes(row_parts[r].low);
  }
  return largest;
}

template <int Taps>
double add_kicked_box(const Advection& job, const RowSums& of_rows) {
  ScratchArena arena(job.scratch);
  const Kick<Taps> kicks(job, job.target.box.x, arena);
  const int rows = job.target.box.v.size();
  // The kicked values of this many rows fit the registers.
  constexpr int kick_rows = lanes == 8 ? most_kick_rows : most_kick_rows / 2;
  Vector largest(0.0);
  int row = 0;
  for (; row + kick_rows <= rows; row += kick_rows) {
    largest = xsimd::max(largest, add_kicked_rows<kick_rows>(job, kicks, row, of_rows));
  }
  for (; row < rows; ++row) {
    largest = xsimd::max(largest, add_kicked_rows<1>(job, kicks, row, of_rows));
  }
  return greatest_lane(largest);
}

}  // namespace

double sum_kicked(const Advection& job, const RowSums& rows) {
  if (job.degree == 3) return add_kicked_box<4>(job, rows);
  if (job.degree == 5) return add_kicked_box<6>(job, rows);
  if (job.degree == 7) return add_kicked_box<8>(job, rows);
  return add_kicked_box<10>(job, rows);
}

}  // namespace vlasotile::VLASOTILE_LEVEL
