#include "kernels/flow_jobs.hpp"
#include "kernels/lagrange.hpp"
#include "kernels/level.hpp"

/// A kick hands each value out to as many rows as it has taps. What goes to rows past the ends of v
/// is lost.
namespace vlasotile::VLASOTILE_LEVEL {
namespace {

/// The rows of `rows` that lie below `edge`, which need not fit an integer.
Interval rows_below(Interval rows, double edge) {
  if (!(edge > rows.lo)) return {rows.lo, rows.lo};
  return {rows.lo, edge < rows.hi ? static_cast<int>(edge) : rows.hi};
}

template <int Taps>
[[gnu::flatten]] bool count_loss_with(const LossJob& job) {
  constexpr Interval stencil = Weights<Taps>::stencil;
  const Box box = job.source.box;
  const Vector zero(0.0);
  const Vector row_count(job.rows * 1.0);
  bool has_lost = false;
  for (int x = 0; x < box.x.size(); x += lanes) {
    const int count = box.x.size() - x < lanes ? box.x.size() - x : lanes;
    const Vector kick = load_repeating(job.kick + x, count);
    const Vector cell = xsimd::floor(kick);
    // Row j gives to the rows j - cell - node.
    const Interval low = rows_below(box.v, greatest_lane(cell) + (stencil.hi - 1));
    const Interval high{rows_below({low.hi, box.v.hi}, job.rows + least_lane(cell) + stencil.lo).hi,
                        box.v.hi};
    Vector number = zero;
    Vector second = zero;
    if (!low.empty() || !high.empty()) {
      has_lost = true;
      const Weights<Taps> weights(kick - cell);
      for (const Interval rows : {low, high}) {
        for (int row = rows.lo; row < rows.hi; ++row) {
          const Vector f =
              load_first(job.source.first + (row - box.v.lo) * job.source.stride + x, count);
          VLASOTILE_UNROLLED
          for (int t = 0; t < Taps; ++t) {
            const Vector target = Vector(row - stencil.lo - t * 1.0) - cell;
            const Vector v = multiply_add(target, Vector(job.v_spacing), Vector(job.velocity[0]));
            const Vector lost =
                xsimd::select(target < zero || target >= row_count, weights.tap[t] * f, zero);
            number += lost;
            second = multiply_add(v * v, lost, second);
          }
        }
      }
    }
    store(job.number + x, number);
    store(job.second + x, second);
  }
  return has_lost;
}

}  // namespace

bool count_loss(const LossJob& job) {
  if (job.degree == 3) return count_loss_with<4>(job);
  if (job.degree == 5) return count_loss_with<6>(job);
  if (job.degree == 7) return count_loss_with<8>(job);
  return count_loss_with<10>(job);
}

}  // namespace vlasotile::VLASOTILE_LEVEL
