#pragma once

#include <any>
#include <atomic>
#include <optional>
#include <span>
#include <vector>

#include "base/errors.hpp"
#include "base/parts.hpp"
#include "base/timeline.hpp"
#include "grid/halo_plans.hpp"
#include "kernels/kernels.hpp"
#include "moments/species_moments.hpp"
#include "planning/work_shares.hpp"
#include "stepper/stepper.hpp"

namespace vlasotile {

class Halo;
class Integrator;
class Span;
class StageHalo;

/// The verbs of one stage: serial operations that a variant orders and shares among threads. A
/// stage begins with the field that it needs, and may then turn out not to run:
///
///     prepare -> record_diagnostics                    once all tiles of the stage before are done
///     pack -> send        post_receives                for each tile, once it is done itself
///     copy_local_pieces                                once the tiles that it reads are done
///     advect, or advect_interior -> advect_border      after prepare, with its pieces in place
///     wait_for_sends                                   before the stage after next is packed
///
/// Verbs marked MPI must be called by one thread at a time. A verb that takes a `Part` may be
/// shared among threads, in as many parts as `Span::shares` says or in one. None throws.
class Stage {
 public:
  [[nodiscard]] Stage next() const { return {*span_, index_ + 1}; }
  [[nodiscard]] StageIndex index() const { return index_; }
  /// False for the stage that ends the span. Known once `decide` has been called.
  [[nodiscard]] bool runs() const;

  [[nodiscard]] const TileGroups& groups() const;
  [[nodiscard]] std::span<const TileId> tiles() const { return groups().all; }
  /// The stage's messages, and which tiles read and supply them.
  [[nodiscard]] const Plan& plan() const;

  /// MPI. `reduce`, `solve_field`, `prepare_advection` and `decide` in turn. They and the verbs
  /// that make them up find nothing left to do in a span's first stage.
  void prepare() const;
  /// MPI. Sums the moments of f, and any rank's wish to stop, over the ranks, and finds the charge.
  /// It is the next six verbs in turn, with a blocking call in place of the non-blocking one.
  void reduce() const;
  /// Adds up the sums of this rank's threads.
  void merge_sums(Part part = {}) const;
  /// MPI. Until the same thread calls `finish_reduction`, any verb may be called that does not
  /// need the field.
  void start_reduction() const;
  /// Needs neither the moments nor the field. It comes after the `record_diagnostics` of the stage
  /// before, and before `share_charge`.
  void evaluate_drive(Part part = {}) const;
  /// MPI.
  void finish_reduction() const;
  void find_charge(Part part = {}) const;
  /// MPI. The local field solver's exchange along x. The spectral one has none.
  void share_charge() const;
  /// What no threads can share: the FFTs, or the sums over the groups of columns.
  void solve_field() const;
  /// Finds the kicks, and whatever else the kernels need for this stage. Returns true to the last
  /// part to finish, after which the stage may be decided.
  bool prepare_advection(Part part = {}) const;
  /// Ends the span at this stage, unless it can run. All ranks come to the same decision.
  void decide() const;
  /// Must be called for each stage that runs. May run beside the advection, but not beside the next
  /// `reduce`.
  void record_diagnostics(Part part = {}) const;

  void pack(TileId tile) const;
  /// Must precede the tile's `advect` or `advect_border`. Those copy any rows that the new field
  /// turns out to need besides, so the tiles that it reads must stay as they are until then.
  void copy_local_pieces(TileId tile) const;

  /// MPI. Comes before every other message verb of its stage.
  void post_receives() const;
  /// MPI. Sends one of the plan's messages, whose tiles must be packed. False if none is needed.
  bool send(int message) const;
  /// MPI. Whether that message has left its buffer. Not timed, as it may spin.
  [[nodiscard]] bool has_left(int message) const;
  /// MPI. Sends the messages that are packed in full.
  void send_packed() const;
  /// MPI. Sends all remaining messages; every tile must be packed.
  void send_all() const;
  /// MPI. Lets messages advance. True once all have arrived. Not timed, as callers spin on it.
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

  /// Advects the whole tile, and sums its columns.
  void advect(TileId tile) const;
  /// `copy_local_pieces`, `advect`, and `pack` for the next stage.
  void advance(TileId tile) const;
  /// Advects the points that read only the tile itself.
  void advect_interior(TileId tile) const;
  /// Advects the other points, and then sums the tile's columns.
  void advect_border(TileId tile) const;

  /// Books the time of a scope to `activity`, except for the verbs called within it.
  [[nodiscard]] Timeline::Scope timed(Activity activity, TileId tile = TraceEvent::no_tile,
                                      Delays delays = Delays::team) const;

 private:
  friend class Span;
  Stage(Span& span, StageIndex index) : span_(&span), index_(index) {}

  [[nodiscard]] Timeline::Scope timed(Activity activity, Part part) const;
  [[nodiscard]] StageHalo& halo() const;
  [[nodiscard]] bool is_first() const;
  [[nodiscard]] MomentSet wanted_moments() const;
  [[nodiscard]] bool wants_to_stop() const;
  /// Whether nothing that the reduction and the field have shown keeps the stage from running.
  [[nodiscard]] bool may_run() const;
  /// False for the span's last stage, which is known beforehand not to run.
  [[nodiscard]] bool needs_pieces() const;
  [[nodiscard]] bool has_messages() const;

  Span* span_;
  StageIndex index_;
};

/// The stages that a variant runs in one call. The variant continues until a stage does not run,
/// and never learns why. On return no task is alive; messages of that last stage may still be in
/// flight.
class Span {
 public:
  /// What the solver asks of a span.
  struct Request {
    /// The first stage has been prepared. The last one is only reduced and solved.
    StageIndex first;
    StageIndex last;
    const VariantOptions& options;
    const WorkShares& shares;
    const StepListener& listener;
    /// If given, it is asked between two steps.
    const PauseRequest& wants_pause;
  };

  /// What the verbs have met in the stage that ends the span.
  struct Outcome {
    /// If the scales missed, the field is not solved.
    Agreement agreed;
    /// From the listener, on the root rank.
    DeferredError report_error;
    /// From the field, on every rank.
    DeferredError field_error;
    /// From the kicks, on every rank. The field before them is sound.
    DeferredError kick_error;
  };

  Span(const Request& request, Integrator& integrator, Halo& halo, Timeline& timeline);

  [[nodiscard]] Stage first() { return {*this, request_.first}; }
  [[nodiscard]] int threads() const { return timeline_.threads(); }
  [[nodiscard]] int tile_count() const;
  /// Where each of this rank's tiles lies.
  [[nodiscard]] std::vector<TileKey> tile_keys() const;
  /// Stages that many apart have the same plan.
  [[nodiscard]] int stages_per_step() const;
  [[nodiscard]] const VariantOptions& options() const { return request_.options; }
  [[nodiscard]] const WorkShares& shares() const { return request_.shares; }

  /// What make() returns, which is kept from span to span until the plans are rebuilt. A variant
  /// may keep one such object.
  template <typename Make>
  [[nodiscard]] auto& kept_with_plans(Make make) {
    std::any& kept = kept_object();
    if (!kept.has_value()) kept = make();
    return std::any_cast<decltype(make())&>(kept);
  }

  /// For the solver, once the variant has returned. Collective; completes the messages in flight.
  void close();
  /// The stage that did not run, and why.
  [[nodiscard]] StageIndex end() const { return end_.load(std::memory_order_relaxed); }
  [[nodiscard]] const Outcome& outcome() const { return outcome_; }

 private:
  friend class Stage;

  [[nodiscard]] std::any& kept_object();

  const Request request_;
  Integrator& integrator_;
  Halo& halo_;
  Timeline& timeline_;
  std::atomic<StageIndex> end_;
  Outcome outcome_;
  /// Times a non-blocking reduction from its start, with the verbs beside it nested in it.
  std::optional<Timeline::Scope> open_reduction_;
  Countdown kicks_countdown_;
};

}  // namespace vlasotile
