#include "bench/projection/rank.hpp"

#include <algorithm>
#include <array>
#include <functional>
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
        costs_(reduction.is_local ? local_costs : spectral_costs),
        schedule_(schedule_of(setup)),
        team_(machine.threads, machine.barrier_seconds),
        halos_{Halo(machine, work, rank), Halo(machine, work, rank)} {}

  StepTime run(int steps) {
    if (schedule_ == Schedule::persistent) on_primary([&] { start_exchange(); });
    team_.barrier();
    step();
    const double start = team_.free_at(0);
    between_stages_ = {};
    for (int count = 0; count < steps; ++count) step();

    StepTime time{0, between_stages_.reduction / steps, between_stages_.field / steps};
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
    prepare({});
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
    prepare({});
    team_.loop(work_.tiles,
               [&](const TileWork& tile, int) { return copy_seconds(tile.packed_bytes); });
  }

  void persistent_step() {
    on_primary([&] { next_halo().post_receives(); });
    const int parts = reduction_.shares.diagnostics;
    for (int part = 1; part <= parts; ++part) {
      team_.free_at(parts == 1 ? 0 : team_.size() - part) += diagnostics_seconds(parts);
    }
    for (Queues queues(work_.tiles, team_.size()); !queues.empty();) take_turn(queues);
    team_.barrier();
    prepare(reduction_.shares, [&] { next_halo().send_rest(); });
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
      spend(diagnostics_seconds(1));
      start_exchange();
      halo().wait_for_receives();
    });
  }

  [[nodiscard]] double diagnostics_seconds(int parts) const {
    if (!reduction_.measures_diagnostics) return 0;
    return machine_.seconds_of(costs_.diagnostics, 1.0 * reduction_.held_columns / parts);
  }

  /// From the last tile to the kicks, without the barriers before and after. `send` runs beside the
  /// merge or the reduction.
  void prepare(const WorkShares& shares, const std::function<void()>& send = {}) {
    const int held = reduction_.held_columns;
    // Adds the primary thread's time for `work` to `account`.
    const auto book = [&](double& account, auto work) {
      const double start = team_.free_at(0);
      work();
      account += team_.free_at(0) - start;
    };
    book(between_stages_.reduction, [&] {
      const double merge_seconds =
          machine_.seconds_of(costs_.merge_sums, 1.0 * team_.take_summed_columns() / shares.merge);
      const bool spares_primary = shares.merge > 1 && shares.merge < team_.size();
      team_.free_at(spares_primary ? 1 : 0) += merge_seconds;
      if (spares_primary) on_primary(send);
      if (shares.merge > 1) team_.barrier();
      on_primary([&] { reduce(send); });
      work_in_parts(1, costs_.reduce, held);
    });
    book(between_stages_.field, [&] {
      if (shares.charge > 1) team_.barrier();
      work_in_parts(shares.charge == 0 ? shares.merge : shares.charge, costs_.find_charge, held);
      if (shares.charge > 1) team_.barrier();
    });
    book(between_stages_.reduction, [&] {
      work_in_parts(1, costs_.share_charge, held);
      on_primary([&] { share_charge(machine_, reduction_, rank_); });
    });
    book(between_stages_.field, [&] {
      work_in_parts(1, costs_.solve_field, held);
      if (schedule_ == Schedule::persistent) on_primary([&] { next_halo().poll(); });
      if (shares.kicks > 1) team_.barrier();
      work_in_parts(shares.kicks, costs_.prepare_advection, reduction_.window_columns);
    });
  }

  /// All parts take the same time, so the primary thread stands for the others.
  void work_in_parts(int parts, Cost cost, double columns) {
    team_.free_at(0) += machine_.seconds_of(cost, columns / parts);
  }

  /// A non-blocking sum first copies the packet, and a group that shares its columns joins their
  /// parts.
  void reduce(const std::function<void()>& meanwhile) {
    const int groups = reduction_.groups;
    const std::vector<double>& summed = reduction_.summed_bytes;
    const double packet_copy = copy_seconds(std::reduce(summed.begin(), summed.end()));
    if (meanwhile && machine_.ranks() > groups) spend(packet_copy);
    for (const double& bytes : summed) {
      const bool is_first = &bytes == summed.data();
      Collective(machine_, rank_, machine_.ranks() / groups, groups)
          .allreduce(bytes, is_first ? meanwhile : nullptr);
    }
    if (reduction_.result_bytes.empty()) return;
    spend(packet_copy);
    Collective(machine_, rank_, groups, 1).allgather(reduction_.result_bytes);
  }

  /// Brings SimGrid's clock up to the primary thread's, for work that takes simulated time.
  template <typename Work>
  void on_primary(const Work& work) {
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
  const SerialCosts& costs_;
  Schedule schedule_;
  Team team_;
  std::array<Halo, 2> halos_;
  int stage_ = 0;
  StepTime between_stages_;
};

}  // namespace

StepTime run_rank(const Case& setup, const Machine& machine, const RankWork& work,
                  const ReductionWork& reduction, int rank, int steps) {
  return Rank(setup, machine, work, reduction, rank).run(steps);
}

}  // namespace vlasotile::projection
