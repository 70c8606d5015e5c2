#include "kernels/flow_jobs.hpp"
#include "kernels/level.hpp"
#include "kernels/vector_sums.hpp"

/// The second half step of a source and a sink, on a few drifted rows that are still in cache.
/// Fusing it into the drift is slower, as the sums and the weights do not fit the registers
/// together.
namespace vlasotile::VLASOTILE_LEVEL {
namespace {

/// Stands for `VectorSums` where f is not yet complete.
struct NoSums {
  template <typename Visit>
  [[gnu::always_inline]] void for_each(const ColumnSums&, Visit) {}
  [[gnu::always_inline]] void add(Vector, Vector, Vector) {}
};

/// A vector of columns while it is relaxed, with the first `Held` products in registers.
template <class Sums, int Held>
class RelaxedColumns {
 public:
  /// They are the `x`-th of the box on, and at `place` in the job's factors.
  [[gnu::always_inline]] void start(const RelaxJob& job, const ColumnSums& arrays, int x,
                                    int place) {
    sums_.for_each(arrays, [x](Vector& sum, const double* array) { sum = load(array + x); });
    drifted_density_ = load(job.drifted_density + x);
    drifted_second_ = load(job.drifted_second + x);
    retained_ = load(job.retained + place);
    for (int product = 0; product < Held; ++product)
      of_x_[product] = load(job.of_x + product * job.x_stride + place);
  }

  [[gnu::always_inline]] Vector relax(Vector f, const RelaxJob& job, int row, int place, double v) {
    drifted_density_ += f;
    drifted_second_ = multiply_add(Vector(v * v), f, drifted_second_);
    f *= retained_;
    for (int product = 0; product < (Held == many ? job.products : Held); ++product) {
      const Vector of_x =
          Held == many ? load(job.of_x + product * job.x_stride + place) : of_x_[product];
      f = multiply_add(of_x, Vector(job.of_v[product * job.v_stride + row]), f);
    }
    sums_.add(f, Vector(v), Vector(v * v));
    return f;
  }

  [[gnu::always_inline]] void finish(const RelaxJob& job, const ColumnSums& arrays, int x) {
    sums_.for_each(arrays, [x](Vector sum, double* array) { store(array + x, sum); });
    store(job.drifted_density + x, drifted_density_);
    store(job.drifted_second + x, drifted_second_);
  }

 private:
  /// With none held, the job may have any number.
  static constexpr int many = 0;

  Sums sums_;
  Vector drifted_density_, drifted_second_, retained_;
  Vector of_x_[Held + 1];
};

/// Goes down all rows with `Vectors` vectors of columns, which share the loads of a row's factors.
template <class Columns, int Vectors, bool Whole>
[[gnu::always_inline]] inline void relax_down(const TargetBlock& block, int x, int place,
                                              const RelaxJob& job, const ColumnSums& arrays) {
  const int count = Whole || block.box.x.size() - x > lanes ? lanes : block.box.x.size() - x;
  Columns columns[Vectors];
  VLASOTILE_UNROLLED
  for (int n = 0; n < Vectors; ++n) columns[n].start(job, arrays, x + n * lanes, place + n * lanes);
  double* first = block.first + x;
  for (int row = block.box.v.lo; row < block.box.v.hi; ++row, first += block.stride) {
    const double v = arrays.velocity[row];
    Vector f[Vectors];
    VLASOTILE_UNROLLED
    for (int n = 0; n < Vectors; ++n) {
      f[n] = columns[n].relax(count == lanes ? load(first + n * lanes) : load_first(first, count),
                              job, row, place + n * lanes, v);
    }
    VLASOTILE_UNROLLED
    for (int n = 0; n < Vectors; ++n)
      count == lanes ? store(first + n * lanes, f[n]) : store_first(first, count, f[n]);
  }
  VLASOTILE_UNROLLED
  for (int n = 0; n < Vectors; ++n) columns[n].finish(job, arrays, x + n * lanes);
}

template <class Columns>
[[gnu::noinline]] void relax_block(const TargetBlock block, const Advection& job) {
  // Two vectors' sums and factors fill the 32 registers of AVX-512.
  constexpr int vectors = lanes == 8 ? 2 : 1;
  const ColumnSums arrays = job.sums;
  const RelaxJob relaxation = *job.relaxation;
  const int place = kick_index(job, block.box.x.lo);
  const int width = block.box.x.size();
  int x = 0;
  for (; x + vectors * lanes <= width; x += vectors * lanes)
    relax_down<Columns, vectors, true>(block, x, place + x, relaxation, arrays);
  for (; x < width; x += lanes)
    relax_down<Columns, 1, false>(block, x, place + x, relaxation, arrays);
}

template <class Sums>
void relax_with(const TargetBlock& block, const Advection& job) {
  if (job.relaxation->products == 1) return relax_block<RelaxedColumns<Sums, 1>>(block, job);
  if (job.relaxation->products == 2) return relax_block<RelaxedColumns<Sums, 2>>(block, job);
  relax_block<RelaxedColumns<Sums, 0>>(block, job);
}

}  // namespace

void relax_and_add_columns(const TargetBlock& block, const Advection& job) {
  const RelaxJob& relaxation = *job.relaxation;
  if (relaxation.add_rest != nullptr) {
    relax_with<NoSums>(block, job);
    for (int row = block.box.v.lo; row < block.box.v.hi; ++row) {
      relaxation.add_rest(relaxation.context, row, block.box.x,
                          rows_of(block, {row, row + 1}).first, 1);
    }
    return add_columns(block, job.sums);
  }
  job.sums.wanted.norms ? relax_with<VectorSums<true, true, true>>(block, job)
                        : relax_with<VectorSums<true, true, false>>(block, job);
  ColumnSums entropy = job.sums;
  entropy.wanted = {.entropy = job.sums.wanted.entropy};
  add_columns(block, entropy);
}

}  // namespace vlasotile::VLASOTILE_LEVEL
