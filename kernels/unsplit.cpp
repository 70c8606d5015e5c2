#include "kernels/lagrange.hpp"
#include "kernels/level.hpp"
#include "kernels/scratch.hpp"
#include "kernels/window_reads.hpp"

/// With displacements in cells, the foot of the point in column i and row j lies at
///
///     sx = drift[j] + shear * kick[i]        sv = kick[i] + earlier_kick(i + sx)
///
/// The part of the window that the feet reach is first gathered into one array, unless it lies in
/// one piece. Then a vector of columns in a few rows is advected at a time, which hides the latency
/// and shares the loads.
namespace vlasotile::VLASOTILE_LEVEL {
namespace {

Bounds bounds_of(const double* values, int count) {
  Vector least(values[0]);
  Vector most(values[0]);
  for (int i = 0; i < count; i += lanes) {
    const Vector value = load_repeating(values + i, count - i);
    least = xsimd::min(least, value);
    most = xsimd::max(most, value);
  }
  return {least_lane(least), greatest_lane(most)};
}

/// May write up to a vector past the end of each row.
void copy_over(SourceBlock from, double* to, std::ptrdiff_t to_stride, int columns, int rows) {
  const int whole = columns / lanes * lanes;
  for (int row = 0; row < rows; ++row) {
    const double* const values = from.first + row * from.stride;
    double* const into = to + row * to_stride;
    for (int i = 0; i < whole; i += lanes) store(into + i, load(values + i));
    if (whole < columns) store(into + whole, load_first(values + whole, columns - whole));
  }
}

/// The cells in which the feet of a vector lie.
struct Cells {
  /// The true offsets are first <= shift < end.
  double first = 0;
  double end = 0;
  int folded = 0;
  /// 1 or 2; 0 if there are more, or they do not fold side by side.
  int count = 0;

  Cells() = default;
  [[gnu::noinline]] Cells(Bounds shifts, const OffsetRange& range)
      : first(__builtin_floor(shifts.least)),
        end(__builtin_floor(shifts.most) + 1),
        folded(range.fold(first)) {
    if (end == first + 1) count = 1;
    if (end == first + 2 && range.fold(first + 1) == folded + 1) count = 2;
  }
};

/// What is known of a vector of columns before its next rows are advected.
struct LaneGroup {
  /// The range of shear * kick over the lanes.
  Bounds sheared;
  /// The cells in v of the last rows' feet, which the next rows mostly share. Being known early,
  /// they let the loads start before the arithmetic that confirms them.
  Cells v_cells;
};
static_assert(sizeof(LaneGroup) <= unsplit_lane_group_bytes);

template <int Taps>
class Unsplit {
 public:
  explicit Unsplit(const Advection& job)
      : job_(job), box_(job.target.box), later_kick_(job.kick + kick_index(job, box_.x.lo)) {
    const Bounds later = bounds_of(later_kick_, box_.x.size());
    const Interval x_reach = grow(x_offsets(later), stencil);
    const Interval columns = grow(box_.x, x_reach);
    ScratchArena arena(job.scratch);
    earlier_kick_ = arena.take<double>(scratch_stride(columns.size()));
    gather_earlier_kick(columns);

    const Bounds kicks =
        unsplit_kick_bounds(Taps - 1, later, bounds_of(earlier_kick_, columns.size()));
    const Box reach{x_reach, grow(job.v_offsets.within(kicks), stencil)};
    needed_ = grow(box_, reach);
    // What only the points of the hole would read.
    const Box unread =
        job.hole.empty() ? Box{} : shrink(job.hole, {mirror(reach.x), mirror(reach.v)});
    if (!read_in_place()) gather(unread, arena);
    plan_prefetches(unread);

    lane_groups_ = arena.take<LaneGroup>(box_.x.size() / lanes);
    for (int lane_group = 0; lane_group < box_.x.size() / lanes; ++lane_group) {
      const Vector sheared = Vector(job.shear) * load(later_kick_ + lane_group * lanes);
      lane_groups_[lane_group] = {{least_lane(sheared), greatest_lane(sheared)}, {}};
    }
  }

  void run() {
    // Under a strong shear adjacent rows have their feet in different columns, and share no load.
    const bool rows_share_loads = (group - 1) * __builtin_fabs(job_.shear) < 0.9;
    for_bands_around_hole(job_, [&](Interval rows, Interval skipped) {
      int row = rows.lo;
      for (; rows_share_loads && row + group <= rows.hi; row += group) {
        advect_rows<group>(row, skipped);
      }
      for (; row < rows.hi; ++row) advect_rows<1>(row, skipped);
    });
    add_columns(job_.target, job_.sums);
  }

 private:
  static constexpr int first_node = Weights<Taps>::first_node;
  static constexpr Interval stencil = Weights<Taps>::stencil;
  /// The x weights of this many rows fit 32 registers. With 16 they spill, yet two rows are slower.
  static constexpr int group = Taps <= 6 ? row_group : 2;

  [[nodiscard]] Interval x_offsets(Bounds later) const {
    // Rounding is monotonic, so the corners bound every shift in the box.
    const double corners[] = {job_.drift[box_.v.lo] + job_.shear * later.least,
                              job_.drift[box_.v.lo] + job_.shear * later.most,
                              job_.drift[box_.v.hi - 1] + job_.shear * later.least,
                              job_.drift[box_.v.hi - 1] + job_.shear * later.most};
    return job_.x_offsets.within(bounds_of(corners, 4));
  }

  void gather_earlier_kick(Interval columns) {
    for (int part = 0; part < job_.window.x_parts; ++part) {
      const AxisPart& x_part = job_.window.x[part];
      const Interval cells = intersect(x_part.cells, columns);
      if (cells.empty()) continue;
      const int source = x_part.source.lo + (cells.lo - x_part.cells.lo);
      copy_over({job_.earlier_kick + kick_index(job_, source), 0},
                earlier_kick_ + (cells.lo - columns.lo), 0, cells.size(), 1);
    }
    // Lanes past the box's edge read on; finite values there keep their offsets in range.
    store(earlier_kick_ + columns.size(), Vector(earlier_kick_[columns.size() - 1]));
  }

  /// Succeeds if one piece holds all that is read, as for the interior of a tile. A partial vector
  /// would read past the end of the piece.
  bool read_in_place() {
    if (box_.x.size() % lanes != 0) return false;
    for_each_part(job_.window, needed_, {}, [&](const Box& part, SourceBlock values) {
      if (part == needed_) source_ = values;
    });
    return source_.first != nullptr;
  }

  /// Copies the needed box into the scratch, but for the `unread` part of it.
  void gather(const Box& unread, ScratchArena& arena) {
    const std::ptrdiff_t stride = scratch_stride(needed_.x.size());
    // The box's own columns then start on a cache line, as they do in their tile.
    double* const first = arena.take<double>(needed_.v.size() * stride + max_lanes) +
                          ((needed_.x.lo - box_.x.lo) & (max_lanes - 1));
    source_ = {first, stride};
    for_each_part(job_.window, needed_, unread, [&](const Box& part, SourceBlock values) {
      copy_over(values, first + (part.v.lo - needed_.v.lo) * stride + (part.x.lo - needed_.x.lo),
                stride, part.x.size(), part.v.size());
    });
  }

  /// Expects the same part of the upcoming window to be read as of this one.
  void plan_prefetches(const Box& unread) {
    const WindowView& next = job_.upcoming;
    if (next.x_parts == 0) return;
    const auto moved = [&](const Box& box) {
      return Box{shift(box.x, next.x->cells.lo - job_.window.x->cells.lo),
                 shift(box.v, next.v->cells.lo - job_.window.v->cells.lo)};
    };
    for_each_part(next, moved(needed_), moved(unread), [&](const Box& part, SourceBlock values) {
      upcoming_.add(values, part.x.size(), part.v.size());
    });
    upcoming_.spread_over((box_.points() - job_.hole.points()) / (group * lanes) + 1);
  }

  /// The tensor-product interpolation of `Rows` rows whose stencils begin at the given offsets.
  template <int Rows, typename AlongX, typename AlongV>
  [[gnu::always_inline]] void contract(int x, int row, int x_offset, int v_offset,
                                       const AlongX (&along_x)[Rows], const AlongV (&along_v)[Rows],
                                       Vector (&result)[Rows]) const {
    constexpr int width = sizeof(AlongX) / sizeof(Vector);
    constexpr int height = sizeof(AlongV) / sizeof(Vector);
    const double* from = source_.first +
                         (row + v_offset + first_node - needed_.v.lo) * source_.stride +
                         (x + x_offset + first_node - needed_.x.lo);
    VLASOTILE_UNROLLED
    for (int source = 0; source < Rows + height - 1; ++source, from += source_.stride) {
      Vector in_row[Rows];
      VLASOTILE_UNROLLED
      for (int t = 0; t < width; ++t) {
        const Vector value = load_once(from + t);
        VLASOTILE_UNROLLED
        for (int r = 0; r < Rows; ++r) {
          if (source < r || source >= r + height) continue;
          in_row[r] = t == 0 ? along_x[r].tap[t] * value
                             : multiply_add(along_x[r].tap[t], value, in_row[r]);
        }
      }
      VLASOTILE_UNROLLED
      for (int r = 0; r < Rows; ++r) {
        if (source < r || source >= r + height) continue;
        const Vector weight = along_v[r].tap[source - r];
        result[r] = source == r ? weight * in_row[r] : multiply_add(weight, in_row[r], result[r]);
      }
    }
  }

  [[nodiscard]] const double* earlier_kick_stencil(int x, int x_offset) const {
    return earlier_kick_ + (x + x_offset + first_node - needed_.x.lo);
  }

  template <int VCells, int Rows, typename AlongX>
  [[gnu::always_inline]] void finish_vector(int x, int row, const AlongX (&along_x)[Rows],
                                            const Vector (&v_shifts)[Rows], const Cells& v_cells,
                                            double* to) const {
    SharedWeights<Taps, VCells> along_v[Rows];
    VLASOTILE_UNROLLED
    for (int r = 0; r < Rows; ++r) along_v[r] = {v_shifts[r], v_cells.first};
    Vector result[Rows];
    contract(x, row, x_cells_.folded, v_cells.folded, along_x, along_v, result);
    VLASOTILE_UNROLLED
    for (int r = 0; r < Rows; ++r) {
      store(to + r * job_.target.stride, without_negative_zero(result[r]));
    }
  }

  template <int XCells, int Rows>
  [[gnu::always_inline]] bool advect_from_x_cells(int x, int row, Cells& v_cells, double* to) {
    const Vector later = load(later_kick_ + (x - box_.x.lo));
    const Vector sheared = Vector(job_.shear) * later;
    SharedWeights<Taps, XCells> along_x[Rows];
    Vector shifts[Rows];
    Vector least;
    Vector most;
    VLASOTILE_UNROLLED
    for (int r = 0; r < Rows; ++r) {
      along_x[r] = {Vector(job_.drift[row + r]) + sheared, x_cells_.first};
      shifts[r] = later + interpolate(along_x[r].tap, earlier_kick_stencil(x, x_cells_.folded));
      least = r == 0 ? shifts[r] : xsimd::min(least, shifts[r]);
      most = r == 0 ? shifts[r] : xsimd::max(most, shifts[r]);
    }
    if (!xsimd::all(least >= Vector(v_cells.first) && most < Vector(v_cells.end))) [[unlikely]] {
      v_cells = {{least_lane(least), greatest_lane(most)}, job_.v_offsets};
    }
    if (v_cells.count == 1) {
      finish_vector<1>(x, row, along_x, shifts, v_cells, to);
    } else if (v_cells.count == 2) {
      finish_vector<2>(x, row, along_x, shifts, v_cells, to);
    } else {
      v_cells = {};
      return false;
    }
    return true;
  }

  /// Advects a whole vector in `Rows` rows if its feet lie within two cells each way, as most do.
  template <int Rows>
  [[gnu::always_inline]] bool advect_if_compact(int x, int row, Bounds drifts,
                                                LaneGroup& lane_group, double* to) {
    const Bounds shifts{drifts.least + lane_group.sheared.least,
                        drifts.most + lane_group.sheared.most};
    const bool same_cells = x_cells_.first <= shifts.least && shifts.least < x_cells_.first + 1 &&
                            x_cells_.end - 1 <= shifts.most && shifts.most < x_cells_.end;
    if (!same_cells) x_cells_ = {shifts, job_.x_offsets};
    if (x_cells_.count == 1) return advect_from_x_cells<1, Rows>(x, row, lane_group.v_cells, to);
    return x_cells_.count == 2 && advect_from_x_cells<2, Rows>(x, row, lane_group.v_cells, to);
  }

  /// Advects up to a vector wherever its feet lie, with a masked pass for each distinct cell.
  [[gnu::noinline]] void advect_scattered(int x, int row, int count, double* to) const {
    const Vector later = load_repeating(later_kick_ + (x - box_.x.lo), count);
    const Vector x_shift = Vector(job_.drift[row]) + Vector(job_.shear) * later;
    const Vector x_cells = xsimd::floor(x_shift);
    const Weights<Taps> along_x[] = {Weights<Taps>(x_shift - x_cells)};
    Vector earlier(0.0);
    for_each_distinct(x_cells, [&](double cell) {
      const double* nodes = earlier_kick_stencil(x, job_.x_offsets.fold(cell));
      earlier = xsimd::select(x_cells == Vector(cell), interpolate(along_x[0].tap, nodes), earlier);
    });

    const Vector v_shift = later + earlier;
    const Vector v_cells = xsimd::floor(v_shift);
    const Weights<Taps> along_v[] = {Weights<Taps>(v_shift - v_cells)};
    Vector result(0.0);
    for_each_distinct(x_cells, [&](double x_cell) {
      const auto in_column = x_cells == Vector(x_cell);
      const Vector cells = xsimd::select(in_column, v_cells, Vector(__builtin_inf()));
      for_each_distinct(cells, [&](double v_cell) {
        Vector value[1];
        contract(x, row, job_.x_offsets.fold(x_cell), job_.v_offsets.fold(v_cell), along_x, along_v,
                 value);
        result = xsimd::select(cells == Vector(v_cell), value[0], result);
      });
    });
    store_first(to, count, without_negative_zero(result));
  }

  template <int Rows>
  [[gnu::noinline]] void advect_rows(int row, Interval skipped_columns) {
    const std::ptrdiff_t stride = job_.target.stride;
    const std::ptrdiff_t start = (row - box_.v.lo) * stride;
    const Bounds drifts = bounds_of(job_.drift + row, Rows);
    LaneGroup* lane_group = lane_groups_;
    for (int x = box_.x.lo; x < box_.x.hi; x += lanes, ++lane_group) {
      double* const to = job_.target.first + start + (x - box_.x.lo);
      // A hole's values are wanted too, for the sums.
      for (int r = 0; r < Rows; ++r) __builtin_prefetch(to + (Rows + r) * stride, 1, 2);
      if (skipped_columns.contains(x)) continue;
      upcoming_.advance();
      const int count = intersect({x, x + lanes}, box_.x).size();
      if (count == lanes && advect_if_compact<Rows>(x, row, drifts, *lane_group, to)) continue;
      for (int r = 0; r < Rows; ++r) advect_scattered(x, row + r, count, to + r * stride);
    }
  }

  const Advection job_;
  Box box_;
  /// From the box's first column on.
  const double* later_kick_;
  /// All that the feet's stencils reach, where its values lie, and the earlier kick of its columns.
  Box needed_;
  SourceBlock source_;
  double* earlier_kick_ = nullptr;
  LaneGroup* lane_groups_ = nullptr;
  /// The cells in x of the last vector's feet.
  Cells x_cells_;
  Prefetcher upcoming_;
};

}  // namespace

void unsplit(const Advection& job) {
  if (job.degree == 3) Unsplit<4>(job).run();
  if (job.degree == 5) Unsplit<6>(job).run();
  if (job.degree == 7) Unsplit<8>(job).run();
  if (job.degree == 9) Unsplit<10>(job).run();
}

}  // namespace vlasotile::VLASOTILE_LEVEL
