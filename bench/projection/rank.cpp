#include "bench/projection/rank.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "bench/projection/network.hpp"
#include "bench/projection/team.hpp"

namespace vlasotile::projection {
namespace {

/// Mirrors variants/forloop.cpp and variants/persistent.cpp, with times in place of work.
class Rank {
 public:
  Rank(const Case& setup, const Machine& machine, const RankWork& work,
       const ReductionWork& reduction, int rank)
      : machine_(machine),
        work_(work),
        reduction_(reduction),
        rank_(rank),
        columns_(setup.x.points),
        schedule_(schedule_of(setup)),
        team_(machine.threads, machine.barrier_seconds),
        halos_{Halo(machine, work, rank), Halo(machine, work, rank)} {}

  StepTime run(int steps) {
    if (schedule_ == Schedule::persistent) on_primary([&] { start_exchange(); });
    team_.barrier();
    step();
    const double start = team_.free_at(0);
    reduction_seconds_ = 0;
    for (int count = 0; count < steps; ++count) step();

    StepTime time{0, reduction_seconds_ / steps, machine_.field_seconds(columns_)};
    time.tiles = (team_.free_at(0) - start) / steps - time.total();
    halo().wait_for_receives();
    return time;
  }

 private:
  /// From one solved field to the next.
  void step() {
    switch (schedule_) {
      case Schedule::blocking:
        blocking_step();
        break;
      case Schedule::overlapped:
        overlapped_step();
        break;
      case Schedule::persistent:
        persistent_step();
        break;
    }
    ++stage_;
  }

  void blocking_step() {
    team_.loop(work_.tiles, [&](const TileWork& tile, int) {
      return copy_seconds(tile.packed_bytes + tile.copied_bytes);
    });
    record_and_exchange();
    team_.barrier();
    team_.loop(work_.tiles, [&](const TileWork& tile, int thread) {
      return finish_seconds(tile, tile.points, thread);
    });
    reduce_and_solve();
    team_.barrier();
  }

  void overlapped_step() {
    team_.loop(work_.tiles,
               [&](const TileWork& tile, int) { return copy_seconds(tile.copied_bytes); });
    record_and_exchange();
    team_.loop(work_.tiles,
               [&](const TileWork& tile, int) { return advect_seconds(tile.interior_points); });
    team_.loop(work_.tiles, [&](const TileWork& tile, int thread) {
      return finish_seconds(tile, tile.points - tile.interior_points, thread);
    });
    reduce_and_solve();
    team_.loop(work_.tiles,
               [&](const TileWork& tile, int) { return copy_seconds(tile.packed_bytes); });
  }

  void persistent_step() {
    on_primary([&] {
      next_halo().post_receives();
      record_diagnostics();
    });
    for (Queues queues(work_.tiles, team_.size()); !queues.empty();) take_turn(queues);
    team_.barrier();
    on_primary([&] { next_halo().send_rest(); });
    reduce_and_solve();
    on_primary([&] { next_halo().poll(); });
    team_.barrier();
  }

  /// The thread that is free soonest looks for a tile.
  void take_turn(Queues& queues) {
    const int thread = team_.first_free();
    if (thread == 0) {
      on_primary([&] {
        next_halo().send_packed();
        halo().poll();
        next_halo().poll();
      });
    }
    double& clock = team_.free_at(thread);
    const TileWork* tile = queues.take(thread, [&](const TileWork& candidate) {
      return halo().has_pieces(candidate, clock + clock_resolution);
    });
    if (tile == nullptr) return idle(thread);
    clock += finish_seconds(*tile, tile->points, thread) +
             copy_seconds(tile->copied_bytes + tile->packed_bytes);
    next_halo().note_packed(*tile, clock);
  }

  /// Only the primary thread records arrivals, so the other threads wait for its next turn. The
  /// primary waits for a message, or for a tile to be finished, which may complete a send.
  void idle(int thread) {
    if (thread != 0) {
      team_.free_at(thread) = team_.free_at(0);
      return;
    }
    double next_finish = std::numeric_limits<double>::infinity();
    for (int other = 1; other < team_.size(); ++other) {
      const double time = team_.free_at(other);
      if (time > now() + clock_resolution) next_finish = std::min(next_finish, time);
    }
    on_primary([&] { halo().await_any(next_finish); });
  }

  void start_exchange() {
    halo().post_receives();
    halo().send_rest();
  }

  void record_and_exchange() {
    on_primary([&] {
      record_diagnostics();
      start_exchange();
      halo().wait_for_receives();
    });
  }

  void record_diagnostics() const {
    if (rank_ == 0 && reduction_.has_diagnostics) spend(machine_.diagnostics_seconds(columns_));
  }

  void reduce_and_solve() {
    on_primary([&] {
      const double start = now();
      reduce();
      reduction_seconds_ += now() - start;
      spend(machine_.field_seconds(columns_));
    });
  }

  /// The packet is cleared, filled from each thread, summed and joined; the results are read once.
  void reduce() {
    const std::vector<double>& summed = reduction_.summed_bytes;
    const std::vector<double>& results = reduction_.result_bytes;
    const int groups = reduction_.groups;
    const double packet = std::reduce(summed.begin(), summed.end());
    spend(copy_seconds(packet + reduction_.column_bytes * team_.take_summed_columns()));
    for (const double bytes : summed) {
      Collective(machine_, rank_, machine_.ranks() / groups, groups).allreduce(bytes);
    }
    spend(copy_seconds(packet));
    Collective(machine_, rank_, groups, 1).allgather(results);
    spend(copy_seconds(std::reduce(results.begin(), results.end())));
  }

  /// Brings SimGrid's clock up to the primary thread's, for work that takes simulated time.
  template <typename Work>
  void on_primary(Work work) {
    double& clock = team_.free_at(0);
    spend(clock - now());
    work();
    clock = std::max(clock, now());
  }

  [[nodiscard]] double copy_seconds(double bytes) const {
    return bytes / machine_.core_bytes_per_second();
  }
  [[nodiscard]] double advect_seconds(double points) const {
    return machine_.tile_seconds * points / tile_points;
  }
  /// The time to advect a tile's last `points`. Also adds the tile's columns to `thread`'s sums.
  double finish_seconds(const TileWork& tile, double points, int thread) {
    team_.note_sums(thread, tile);
    return advect_seconds(points);
  }

  Halo& halo() { return halos_[stage_ % 2]; }
  Halo& next_halo() { return halos_[(stage_ + 1) % 2]; }

  const Machine& machine_;
  const RankWork& work_;
  const ReductionWork& reduction_;
  int rank_;
  int columns_;
  Schedule schedule_;
  Team team_;
  std::array<Halo, 2> halos_;
  int stage_ = 0;
  double reduction_seconds_ = 0;
};

}  // namespace

StepTime run_rank(const Case& setup, const Machine& machine, const RankWork& work,
                  const ReductionWork& reduction, int rank, int steps) {
  return Rank(setup, machine, work, reduction, rank).run(steps);
}

}  // namespace vlasotile::projection
