#include "moments/exact_sum_scales.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "comm/communicator.hpp"
#include "moments/exact_parts.hpp"

namespace vlasotile {
namespace {

/// The moments that have a vote, in the order of the votes.
struct Ballot {
  bool MomentSet::* is_summed;
  double SumSizes::* size;
};
constexpr std::array<Ballot, ScaleElection::votes_per_species> ballots{{
    {&MomentSet::density, &SumSizes::density},
    {&MomentSet::flux, &SumSizes::flux},
    {&MomentSet::norms, &SumSizes::norms},
    {&MomentSet::flows, &SumSizes::flows},
}};

/// A rank that wants a lower bound abstains. One veto outweighs the consent of any number of ranks.
constexpr double consent = 1;
constexpr double veto = 0x1p32;
constexpr unsigned consent_flag = 1;
constexpr unsigned veto_flag = 2;

}  // namespace

double sum_bound_for(double measured, double largest_initial_value) {
  if (!std::isfinite(measured)) return std::numeric_limits<double>::infinity();
  if (measured == 0) return 0;
  const double usual = 1024 * largest_initial_value;
  if (largest_initial_value / 256 < measured && measured <= usual) return usual;
  int exponent = 0;
  std::frexp(measured, &exponent);
  return std::ldexp(1.0, 4 * static_cast<int>(std::ceil(exponent / 4.0)));
}

ExactSumScales exact_sum_scales(const Axis& x, const Axis& v, const SumSizes& bounds) {
  constexpr double largest_logarithm = 745;
  const double speed = v.largest_magnitude();
  const double points = static_cast<double>(x.points) * v.points;
  const double f = bounds.norms;
  const auto of_flow = [&](double terms) {
    return ExactSumScales::OfAmount{scale_for(bounds.flows, terms),
                                    scale_for(bounds.flows * speed * speed, terms)};
  };
  return {scale_for(bounds.density, v.points),
          scale_for(bounds.flux * speed, v.points),
          scale_for(f * speed * speed, points),
          scale_for(f, points),
          scale_for(f * f, points),
          scale_for(f * largest_logarithm, points),
          scale_for(bounds.flux * speed * speed, v.points),
          of_flow(v.points),
          of_flow(points),
          speed};
}

ScaleElection::ScaleElection(const PhaseSpace& axes, std::span<const double> largest_initial_values)
    : axes_(axes) {
  for (const double largest : largest_initial_values) {
    const double bound = sum_bound_for(largest, largest);
    bounds_.push_back({largest, {bound, bound, bound, bound}, {}});
    scales_.push_back(exact_sum_scales(axes.x, axes.v[scales_.size()], bounds_.back().in_use));
  }
}

void ScaleElection::vote(int species, const SumSizes& summed, std::span<double> votes) {
  Bounds& of = bounds_[species];
  for (std::size_t ballot = 0; ballot < ballots.size(); ++ballot) {
    const auto size = ballots[ballot].size;
    of.wanted.*size = sum_bound_for(summed.*size, of.largest_initial_value);
    votes[ballot] = of.wanted.*size == of.in_use.*size ? consent : 0;
    if (of.wanted.*size > of.in_use.*size) votes[ballot] = veto;
  }
}

unsigned ScaleElection::flags_of(std::span<const double> votes) {
  unsigned flags = 0;
  for (std::size_t ballot = 0; ballot < ballots.size(); ++ballot) {
    if (votes[ballot] >= consent) flags |= consent_flag << 2 * ballot;
    if (votes[ballot] >= veto) flags |= veto_flag << 2 * ballot;
  }
  return flags;
}

bool ScaleElection::were_right(MomentSet summed, unsigned flags) {
  for (const Ballot& ballot : ballots) {
    if (summed.*ballot.is_summed && (flags & (consent_flag | veto_flag)) != consent_flag)
      return false;
    flags >>= 2;
  }
  return true;
}

void ScaleElection::follow_votes(MomentSet summed, const Communicator& ranks) {
  for (std::size_t species = 0; species < bounds_.size(); ++species) {
    Bounds& of = bounds_[species];
    for (const auto [is_summed, size] : ballots) {
      if (summed.*is_summed) of.in_use.*size = ranks.max(of.wanted.*size);
    }
    scales_[species] = exact_sum_scales(axes_.x, axes_.v[species], of.in_use);
  }
}

}  // namespace vlasotile
