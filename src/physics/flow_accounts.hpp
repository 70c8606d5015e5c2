#pragma once

#include <optional>
#include <vector>

#include "case/case.hpp"
#include "physics/balance.hpp"
#include "physics/field_model.hpp"
#include "physics/stage_sequence.hpp"
#include "physics/sums_over_x.hpp"

namespace vlasotile {

class Forces;

/// The moments that the accounts of a case's flows need at the start of every stage.
[[nodiscard]] inline MomentSet moments_for_flows(const Case& setup) {
  const bool has_sources = relaxes(setup);
  return {.flux = has_sources,
          .second = has_sources,
          .flows = has_flows(setup),
          .sourced = has_sources};
}

/// Keeps the `Balance` of a run that has flows. Each stage in turn is measured and opened, and
/// booked once its sums are complete; that books the pass before it.
///
/// A pass cannot count what a sink takes in its first half step, as the windows of the tiles
/// overlap. But that is k(x) times the kicked f, whose moments follow from those of the stored f.
class FlowAccounts {
 public:
  /// `setup` and `stages` must outlive it. For `spread`, see `SumsOverX`.
  FlowAccounts(const Case& setup, const StageSequence& stages,
               const std::optional<ColumnGroups>& spread, Balance balance);

  [[nodiscard]] bool has_sums() const { return needs_sums_; }
  void measure(const Forces& forces, StageIndex stage);
  /// Takes what else it needs of the forces, which may then change. The stage before must be
  /// booked.
  void open(const Forces& forces);
  [[nodiscard]] SumsOverX& sums() { return sums_; }
  void book();

  [[nodiscard]] const Balance& balance() const { return balance_; }

 private:
  void measure_work(const Forces& forces);
  void measure_sinks(const Forces& forces, StageIndex stage);
  void book_work();

  const Case& setup_;
  const StageSequence& stages_;
  bool needs_sums_;
  SumsOverX sums_;
  Balance balance_;

  // On the own columns, as of the last stage that was measured.
  std::vector<double> potential_;
  /// The charge that the sinks are about to take.
  std::vector<double> charge_to_sink_;
  /// Only without a self-field.
  std::vector<double> charge_;
  std::vector<double> new_potential_;
  std::vector<double> new_charge_;

  // Of the open stage.
  std::vector<SpeciesFlows> flows_;
  PerSide<WallValues> walls_ = {};

  // Of the last stage that was booked, if any.
  std::optional<PerSide<WallValues>> booked_walls_;
  std::vector<Amount> to_sink_;
};

}  // namespace vlasotile
