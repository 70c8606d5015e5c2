#include "kernels/drift.hpp"
#include "kernels/kick.hpp"
#include "kernels/level.hpp"

/// A few rows at a time are kicked from the window, read in place, into a scratch that stays in
/// cache. They are then drifted from there into the target, and summed.
namespace vlasotile::VLASOTILE_LEVEL {
namespace {

/// What is done with a new value besides storing it.
enum class Also : std::uint8_t {
  nothing,
  add_to_density,   ///< the only sum of most stages
  add_to_flux_too,  ///< those of a driven run
  keep,             ///< at the start of its kicked row, as a streamed target is too slow to sum
};

template <int Taps>
class KickDrift {
 public:
  explicit KickDrift(const Advection& job)
      : job_(job),
        box_(job.target.box),
        arena_(job.scratch),
        drift_(job, arena_),
        columns_(grow(box_.x, drift_.reach({0, box_.v.size()}))),
        kick_(job, columns_, arena_),
        kicked_{arena_.take<double>(kick_rows * scratch_stride(columns_.size())),
                scratch_stride(columns_.size()), columns_.lo & -max_lanes} {}

  void run() const {
    int row = 0;
    for (; row + kick_rows <= box_.v.size(); row += kick_rows) advect_rows<kick_rows>(row);
    for (; row < box_.v.size(); ++row) advect_rows<1>(row);
    if (job_.access == MemoryAccess::streamed) finish_streaming();
  }

 private:
  /// Rows are counted from the box's first.
  template <int Rows>
  void advect_rows(int first) const {
    const Interval rows{first, first + Rows};
    kick_.template run<Rows>(first, grow(box_.x, drift_.reach(rows)), kicked_);
    const bool streams = job_.access == MemoryAccess::streamed;
    TargetBlock written = rows_of(job_.target, shift(rows, box_.v.lo));
    if (const MomentSet wanted = job_.sums.wanted; wanted.density && !wanted.norms) {
      return wanted.flux ? drift<Also::add_to_flux_too>(first, written)
                         : drift<Also::add_to_density>(first, written);
    }
    streams ? drift_rows<true, Also::keep>(first, written)
            : drift_rows<false, Also::nothing>(first, written);
    if (streams) written = {written.box, kicked_.first, kicked_.stride};
    add_columns(written, job_.sums);
  }

  template <Also Extra>
  void drift(int first, const TargetBlock& target) const {
    job_.access == MemoryAccess::streamed ? drift_rows<true, Extra>(first, target)
                                          : drift_rows<false, Extra>(first, target);
  }

  template <bool Streams, Also Extra>
  [[gnu::noinline]] void drift_rows(int first, const TargetBlock target) const {
    constexpr bool with_flux = Extra == Also::add_to_flux_too;
    constexpr bool with_density = with_flux || Extra == Also::add_to_density;
    const bool prefetches = !Streams && job_.access == MemoryAccess::prefetched;
    double* const density = job_.sums.density;
    double* const flux = job_.sums.flux;
    for (int r = 0; r < target.box.v.size(); ++r) {
      double* const to = target.first + r * target.stride;
      const double* const later = to + kick_rows * target.stride;
      double* const kept = kicked_.first + r * kicked_.stride;
      const Vector v(with_flux ? job_.sums.velocity[target.box.v.lo + r] : 0);
      // The sums are padded, so lanes past the row's end have room.
      const auto do_also = [=](int x, Vector f) {
        if (with_density) store(density + x, load(density + x) + f);
        if (with_flux) store(flux + x, multiply_add(v, f, load(flux + x)));
        if (Extra == Also::keep) store(kept + x, f);
      };
      const auto on_line = [=](int x, const Vector* line) {
        if (prefetches) __builtin_prefetch(later + x, 1, 2);
        VLASOTILE_UNROLLED
        for (int n = 0; n < line_vectors; ++n, x += lanes) {
          Streams ? stream(to + x, line[n]) : store(to + x, line[n]);
          do_also(x, line[n]);
        }
      };
      const auto on_rest = [=](int x, int count, Vector f) {
        store_first(to + x, count, f);
        do_also(x, f);
      };
      drift_.run(first + r, kicked_.at(r, box_.x.lo), box_.x.size(), on_line, on_rest);
    }
  }

  const Advection& job_;
  Box box_;
  ScratchArena arena_;
  Drift<Taps> drift_;
  /// The columns that any row reads.
  Interval columns_;
  Kick<Taps> kick_;
  KickedRows kicked_;
};

}  // namespace

void kick_drift(const Advection& job) {
  if (job.degree == 3) KickDrift<4>(job).run();
  if (job.degree == 5) KickDrift<6>(job).run();
  if (job.degree == 7) KickDrift<8>(job).run();
  if (job.degree == 9) KickDrift<10>(job).run();
}

}  // namespace vlasotile::VLASOTILE_LEVEL
