#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "model/stepper.hpp"
#include "solver/tile_groups.hpp"
#include "solver/timeline.hpp"

namespace vlasotile {

class StageHalo;
class Span;
struct SolverState;

/// An address for a `depend` clause. Nothing is stored there.
using Token = char*;

/// The verbs of one stage: serial operations that a variant orders and shares among threads. A
/// stage begins with the field that it needs, and may then turn out not to run:
///
///     reduce, solve_field, record_diagnostics          once all tiles of the stage before are done
///     pack -> send        post_receives                for each tile, once it is done itself
///     copy_local_pieces                                once the tiles that it reads are done
///     advect, or advect_interior -> advect_border      after solve_field, with its pieces in place
///     wait_for_sends                                   before the stage after next is packed
///
/// Verbs marked MPI must be called by one thread at a time. None throws.
class Stage {
 public:
  [[nodiscard]] Stage next() const { return {*span_, index_ + 1}; }
  [[nodiscard]] StageIndex index() const { return index_; }
  /// False for the stage that ends the span. Known once its field is solved.
  [[nodiscard]] bool runs() const;

  [[nodiscard]] const TileGroups& groups() const;
  [[nodiscard]] std::span<const TileId> tiles() const { return groups().all; }
  /// The other tiles of this rank that a tile reads.
  [[nodiscard]] std::span<const TileId> local_sources(TileId tile) const;
  [[nodiscard]] bool has_remote_pieces(TileId tile) const;
  [[nodiscard]] bool supplies_pieces(TileId tile) const;
  /// For a schedule to note which of the next stage's messages it has seen sent. The notes last as
  /// long as the plans.
  [[nodiscard]] std::span<char> sends_seen() const;
  /// Its messages, and which tiles read and supply them.
  [[nodiscard]] const Plan& plan() const;

  /// MPI. This and `solve_field` find nothing left to do in a span's first stage.
  void reduce() const;
  void solve_field() const;
  /// May run beside the advection, but not beside the next `reduce`.
  void record_diagnostics() const;

  void pack(TileId tile) const;
  void copy_local_pieces(TileId tile) const;

  /// MPI. Comes before every other message verb of its stage.
  void post_receives() const;
  /// MPI. Sends one of the plan's messages, whose tiles must be packed. False if it is not needed.
  bool send(int message) const;
  /// MPI. Whether that message has left its buffer. Not timed, as it may spin.
  [[nodiscard]] bool has_left(int message) const;
  /// MPI. Sends the messages that are packed in full.
  void send_packed() const;
  /// MPI. Sends all that are left; every tile must be packed.
  void send_all() const;
  /// MPI. Lets messages advance. True once every one has arrived. Not timed, as it may spin.
  bool poll() const;
  /// MPI. A timed `poll`, unless this stage has no message on its way.
  void advance_messages() const;
  /// Any thread may ask. Only an MPI verb changes the answer.
  [[nodiscard]] bool pieces_arrived(TileId tile) const;
  [[nodiscard]] bool has_arrived(int message) const;
  /// MPI.
  void wait_for_pieces(TileId tile) const;
  /// MPI.
  void wait_for_receives() const;
  /// MPI.
  void wait_for_sends() const;
  /// MPI. Posts, sends and waits for everything.
  void exchange() const;

  /// The whole tile, and its column sums.
  void advect(TileId tile) const;
  /// `copy_local_pieces`, `advect`, and `pack` for the next stage.
  void advance(TileId tile) const;
  /// The points that need no piece.
  void advect_interior(TileId tile) const;
  /// The rest, and then the column sums.
  void advect_border(TileId tile) const;

  /// Counts the time while it lives, but for the verbs within, as `activity`.
  [[nodiscard]] Timeline::Scope timed(Activity activity, TileId tile = TraceEvent::no_tile) const;

 private:
  friend class Span;
  Stage(Span& span, StageIndex index) : span_(&span), index_(index) {}

  [[nodiscard]] StageHalo& route() const;
  /// False if it is known beforehand not to run.
  [[nodiscard]] bool needs_pieces() const;

  Span* span_;
  StageIndex index_;
};

/// The stages that a variant runs in one call. It goes on until a stage does not run, and never
/// learns why. On return no task is alive; messages of that last stage may still be in flight.
class Span {
 public:
  /// Runs up to the stage before `last`, at most.
  Span(SolverState& state, StageIndex last, const StepListener& listener,
       const PauseRequest& wants_pause);

  [[nodiscard]] Stage first() { return {*this, first_}; }
  [[nodiscard]] int threads() const;
  [[nodiscard]] int tile_count() const;
  /// Per tile.
  [[nodiscard]] std::vector<TileKey> places() const;
  /// Stages that many apart have the same plan.
  [[nodiscard]] int stages_per_step() const;
  [[nodiscard]] const VariantOptions& options() const;

  /// They stand for a tile's values and for its ghosts.
  [[nodiscard]] Token values_of(TileId tile) { return &value_tokens_[tile]; }
  [[nodiscard]] Token ghosts_of(TileId tile) { return &ghost_tokens_[tile]; }

 private:
  friend class Stage;

  SolverState& state_;
  const StepListener& listener_;
  const PauseRequest& wants_pause_;
  const StageIndex first_;
  const StageIndex last_;
  /// The stage that does not run: `last_`, or an earlier one if the span is cut short.
  std::atomic<StageIndex> end_;
  std::vector<char> value_tokens_;
  std::vector<char> ghost_tokens_;
};

}  // namespace vlasotile
