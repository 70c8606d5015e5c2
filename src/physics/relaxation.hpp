#pragma once

#include <optional>
#include <span>
#include <vector>

#include "case/case.hpp"
#include "case/formula/separation.hpp"
#include "grid/column_groups.hpp"
#include "kernels/flow_jobs.hpp"
#include "physics/stage_sequence.hpp"

namespace vlasotile {

/// The source S and the sink -nu (f - g) of one species, as the factors of the half step h
///
///     f = (1 - k) f + k g + (k / nu) S,    k = 1 - exp(-nu h)
///
/// with the formulas taken in the middle of the stage. An S or g that is a sum of products of a
/// formula without v and one without x is kept as those factors. Any other is a "rest", which is
/// evaluated at each point. If the factors vary in time it keeps two stages', as `Drive` does. A
/// negative nu gives factors that are not a number.
class Relaxation {
 public:
  /// `setup` and `stages` must outlive it.
  Relaxation(const Case& setup, int species, const StageSequence& stages,
             const ColumnWindow& window, int most_parts);

  /// Changes the window. The stage must then be evaluated again.
  void cover(const ColumnWindow& window);
  [[nodiscard]] bool varies_in_time() const { return kept_.size() > 1; }
  /// Finds that part of a stage's factors. All threads may call it at once.
  void evaluate(StageIndex stage, Part part);

  /// The factors alone; the caller adds the rest and the sums.
  [[nodiscard]] RelaxJob job(StageIndex stage) const;
  /// 1 - k on the window.
  [[nodiscard]] std::span<const double> retained(StageIndex stage) const {
    return of(stage).retained;
  }

  /// One thread's means to evaluate the rest.
  class Rest {
   public:
    explicit Rest(const Relaxation& relaxation);

    /// Lets `job` call this object for the rest of a stage, if there is one.
    void serve(RelaxJob& job, StageIndex stage);

   private:
    void add(int row, Interval columns, double* values, int step);

    const Relaxation* relaxation_;
    std::optional<FormulaEvaluator> source_;
    std::optional<FormulaEvaluator> target_;
    StageIndex stage_ = 0;
  };

 private:
  /// Arrays on x are on the window. All are padded as `RelaxJob` asks.
  struct Factors {
    std::vector<double> retained;
    std::vector<double> source_weight;
    std::vector<double> target_weight;
    std::vector<double> of_x;
    std::vector<double> of_v;
    std::vector<double> of_flipped_v;
  };
  /// For one part. The source's products come before the target's.
  struct Evaluators {
    std::optional<FormulaEvaluator> rate;
    std::vector<FormulaEvaluator> of_x;
    std::vector<FormulaEvaluator> of_v;
  };

  [[nodiscard]] const Factors& of(StageIndex stage) const { return kept_[stage % kept_.size()]; }
  [[nodiscard]] double time_of(StageIndex stage) const {
    return stages_.start_time(stage) + setup_.time.dt / 2;
  }
  [[nodiscard]] std::ptrdiff_t x_stride() const { return window_.cells.size() + RelaxJob::padding; }
  [[nodiscard]] std::ptrdiff_t v_stride() const { return species_.v.points + RelaxJob::padding; }
  void find_factors(double time, Part part, Factors& factors);

  const Case& setup_;
  const Species& species_;
  const StageSequence& stages_;
  ColumnWindow window_;
  int source_products_ = 0;
  int products_ = 0;
  bool source_is_rest_ = false;
  bool target_is_rest_ = false;
  std::vector<Evaluators> evaluators_;
  std::vector<Factors> kept_;
};

/// The products by which a source or a target takes the fast path. It does not if a factor is so
/// large at `time`, by default in the first step, that the other may have underflowed.
[[nodiscard]] std::optional<std::vector<case_file::Product>> factors_of(
    const Case& setup, const Species& species, const Formula& formula,
    std::optional<double> time = {});
/// Whether a case has an external field, or a source or sink whose factors vary in time.
[[nodiscard]] bool is_driven_in_time(const Case& setup);

}  // namespace vlasotile
