#pragma once

#include <span>
#include <vector>

#include "variants/schedules.hpp"

namespace vlasotile::schedules {

/// The forms that the two halves of a stage take in the task variants of Richard, Latu and Bigot.
/// The primary thread calls them. A field half leaves the field solved; an advection half leaves
/// its tasks running.
class TaskForms {
 public:
  explicit TaskForms(Span& span) : span_(span), tile_tokens_(2 * span.tile_count()) {}

  // The field half.

  /// Section 4.3: pack tasks, wait; copy tasks, wait; reduce and solve.
  void field_after_dependent_tasks(Stage stage);
  /// Section 5.1.3: a packing taskloop, awaited; another thread submits the copies beside the
  /// allreduce.
  void field_beside_copies(Stage stage);
  /// Section 5.1.6: the packing runs beside the allreduce too.
  void field_beside_packing_and_copies(Stage stage);
  /// Section 5.1.7: as 5.1.6, but a task sends, as soon as the allreduce and the packing are done.
  void field_with_send_task(Stage stage);

  // The advection half.

  /// Section 4.3: start the exchange; submit interiors; wait for every message; submit borders.
  void advect_after_all_receives(Stage stage);
  /// Section 5.1.2: interiors first; then each border once its own pieces have arrived.
  void advect_in_tile_order(Stage stage) { advect_between_waits(stage, stage.tiles()); }
  /// Section 5.1.5: the same, with the borders in the order in which their pieces are sent.
  void advect_in_send_order(Stage stage) { advect_between_waits(stage, stage.groups().by_arrival); }
  /// Section 5.1.7: the waits are tasks too, and the last posts the next stage's receives.
  void advect_with_wait_tasks(Stage stage);

 private:
  void advect_between_waits(Stage stage, std::span<const TileId> order);
  void hand_over_packing(Stage stage);
  void hand_over_copies(Stage stage);
  void submit_interiors(Stage stage, int priority);
  void submit_border(Stage stage, TileId tile);
  /// Dummy addresses for `depend` clauses: one for each tile, and one for each tile's ghost buffer.
  [[nodiscard]] Token values_of(TileId tile) { return &tile_tokens_[2 * tile]; }
  [[nodiscard]] Token ghosts_of(TileId tile) { return &tile_tokens_[2 * tile + 1]; }

  Span& span_;
  std::vector<char> tile_tokens_;
  /// g++ takes no data member in a `depend` clause, only what one points to.
  char tokens_[3] = {};
  /// Tokens for all of a stage's packing, for all its copies, and for the right to call MPI.
  Token packed_ = &tokens_[0];
  Token copied_ = &tokens_[1];
  Token mpi_ = &tokens_[2];
  /// Whether borders wait for `copied_`. A token that is only ever read must not be named: the
  /// runtime would keep every task that read it.
  bool copies_handed_over_ = false;
};

}  // namespace vlasotile::schedules
