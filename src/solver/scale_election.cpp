#include "solver/scale_election.hpp"

#include <array>

#include "comm/communicator.hpp"

namespace vlasotile {
namespace {

/// In the order of the votes, and of the levels that need them.
constexpr std::array<double SumSizes::*, ScaleElection::votes_per_species> kinds{
    &SumSizes::density, &SumSizes::flux, &SumSizes::norms};

int kinds_at(SumLevel level) {
  if (level == SumLevel::density) return 1;
  return level == SumLevel::flux ? 2 : 3;
}

/// A rank that wants a lower bound abstains. One veto outweighs the consent of any number of ranks.
constexpr double consent = 1;
constexpr double veto = 0x1p32;

}  // namespace

ScaleElection::ScaleElection(const Case& setup, std::span<const InitialMeasures> measures)
    : setup_(setup) {
  for (std::size_t species = 0; species < measures.size(); ++species) {
    const double largest = measures[species].largest_value;
    const double bound = sum_bound_for(largest, largest);
    bounds_.push_back({largest, {bound, bound, bound}, {}});
    grids_.push_back(exact_sum_scales(setup.x, setup.species[species].v, bounds_.back().in_use));
  }
}

void ScaleElection::vote(int species, const SumSizes& summed, std::span<double> votes) {
  Bounds& of = bounds_[species];
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    const double wanted = sum_bound_for(summed.*kinds[kind], of.largest_initial_value);
    const double in_use = of.in_use.*kinds[kind];
    of.wanted.*kinds[kind] = wanted;
    votes[kind] = wanted == in_use ? consent : 0;
    if (wanted > in_use) votes[kind] = veto;
  }
}

bool ScaleElection::were_right(SumLevel level, std::span<const double> votes) {
  for (std::size_t first = 0; first < votes.size(); first += votes_per_species) {
    for (const double total : votes.subspan(first, kinds_at(level))) {
      if (total < consent || total >= veto) return false;
    }
  }
  return true;
}

void ScaleElection::follow_votes(SumLevel level, const Communicator& ranks) {
  for (std::size_t species = 0; species < bounds_.size(); ++species) {
    Bounds& of = bounds_[species];
    for (const auto kind : std::span(kinds).first(kinds_at(level))) {
      of.in_use.*kind = ranks.max(of.wanted.*kind);
    }
    grids_[species] = exact_sum_scales(setup_.x, setup_.species[species].v, of.in_use);
  }
}

}  // namespace vlasotile
