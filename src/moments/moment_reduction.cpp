#include "moments/moment_reduction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "base/errors.hpp"

namespace vlasotile {
namespace {

constexpr MomentSet every_moment{true, true, true, true};

int group_count(const Layout& layout, Reduction mode) {
  const std::optional<RankGrid> grid = layout.owners.grid();
  return mode == Reduction::columns && grid ? grid->along_x : 1;
}

std::vector<Interval> columns_of_groups(const Layout& layout, int groups) {
  if (groups == 1) return {{0, layout.tiling.x.points}};
  std::vector<Interval> columns;
  columns.reserve(groups);
  for (int group = 0; group < groups; ++group) {
    columns.push_back(layout.tiling.x.cells(layout.owners.tiles_of(group, 0).x));
  }
  return columns;
}

}  // namespace

Reduction effective_reduction(const Layout& layout, Reduction wanted) {
  const bool is_merged = wanted == Reduction::columns && group_count(layout, wanted) == 1;
  return is_merged ? Reduction::merged : wanted;
}

double MomentReduction::values_for(const Layout& layout, Reduction mode) {
  int widest = 0;
  for (const Interval columns : columns_of_groups(layout, group_count(layout, mode))) {
    widest = std::max(widest, columns.size());
  }
  const auto species = static_cast<double>(layout.tiling.species());
  const double others =
      (1 + species * (ScaleElection::votes_per_species + Totals::size + 1)) * layout.owners.ranks();
  const double packet = 4 * species * widest + others;
  const double results = 2 * species * layout.tiling.x.points + others;
  if (const double most = std::max(packet, results); most > std::numeric_limits<int>::max()) {
    throw InputError(fmt::format(
        "space.points: the moments of {} species on {} columns make {:.3g} values, and one MPI "
        "call takes fewer than 2^31; use fewer points or species",
        species, layout.tiling.x.points, most));
  }
  // MPI's own sum takes room for a packet, and the moments as much as the results.
  return (layout.owners.ranks() > 1 ? 2 : 1) * packet + 2 * results;
}

MomentReduction::MomentReduction(const PhaseSpace& axes, const Layout& layout, Reduction mode,
                                 const Communicator& ranks)
    : axes_(axes),
      species_(layout.tiling.species()),
      reducer_(mode, group_count(layout, mode), ranks),
      group_columns_(columns_of_groups(layout, reducer_.groups())),
      packet_(packet_offsets(every_moment).end),
      result_sizes_(reducer_.groups()),
      votes_(packet_offsets({}).end),
      density_(species_, std::vector<double>(axes.x.points)),
      flux_(density_) {
  for (int group = 0; group < reducer_.groups(); ++group) {
    results_.resize(results_.size() + result_offsets(every_moment, group).end);
  }
  for (int species = 0; species < species_; ++species) {
    moments_.push_back({density_[species], flux_[species]});
  }
}

MomentReduction::Offsets MomentReduction::offsets_for(MomentSet wanted, int group, int parts,
                                                      int least_slots) const {
  const int column_values = species_ * parts * group_columns_[group].size();
  Offsets at;
  at.density = 1 + species_ * ScaleElection::votes_per_species;
  at.flux = at.density + (wanted.density ? column_values : 0);
  at.totals = at.flux + (wanted.flux ? column_values : 0);
  at.least = at.totals + (wanted.norms ? species_ * Totals::size : 0);
  at.end = at.least + (wanted.norms ? species_ * least_slots : 0);
  return at;
}

MomentReduction::Offsets MomentReduction::packet_offsets(MomentSet wanted) const {
  return offsets_for(wanted, reducer_.group(), 2, reducer_.group_size());
}

MomentReduction::Offsets MomentReduction::result_offsets(MomentSet wanted, int group) const {
  return offsets_for(wanted, group, 1, 1);
}

Agreement MomentReduction::reduce(std::span<TileSums> threads, MomentSet wanted,
                                  ScaleElection& election, bool wants_to_stop) {
  const Offsets at = packet_offsets(wanted);
  fill_packet(threads, wanted, election);
  packet_[0] = wants_to_stop ? 1 : 0;
  reducer_.sum(std::span(packet_).first(at.end), at.flux);

  for (int group = 0; group < reducer_.groups(); ++group) {
    result_sizes_[group] = result_offsets(wanted, group).end;
  }
  const int own_start =
      std::reduce(result_sizes_.begin(), result_sizes_.begin() + reducer_.group());
  join_parts(wanted, results_.data() + own_start);
  reducer_.share(results_, result_sizes_);

  read_columns(wanted);
  if (wanted.norms) read_totals(wanted);
  std::ranges::fill(votes_, 0.0);
  const double* result = results_.data();
  for (const int size : result_sizes_) {
    std::transform(votes_.begin(), votes_.end(), result, votes_.begin(), std::plus<>());
    result += size;
  }
  return {votes_.front() > 0, !ScaleElection::were_right(wanted, std::span(votes_).subspan(1))};
}

void MomentReduction::fill_packet(std::span<TileSums> threads, MomentSet wanted,
                                  ScaleElection& election) {
  const Offsets at = packet_offsets(wanted);
  std::fill_n(packet_.begin(), at.end, 0.0);
  const Interval columns = group_columns_[reducer_.group()];
  for (int species = 0; species < species_; ++species) {
    const int rows_start = species * 2 * columns.size();
    SumSizes sizes;
    const SumDestination destination{
        columns,
        packet_.data() + at.density + rows_start,
        packet_.data() + at.flux + rows_start,
        &packet_[at.totals + species * Totals::size],
        &packet_[at.least + species * reducer_.group_size() + reducer_.place_in_group()],
        &sizes};
    if (wanted.norms) *destination.least = infinity;
    for (TileSums& thread : threads) thread.move_into(species, wanted, destination);
    // A flux may well cancel, and is still wanted only to the precision of the density.
    sizes.flux = std::max(sizes.density, sizes.flux / axes_.v[species].largest_magnitude());
    constexpr int votes = ScaleElection::votes_per_species;
    election.vote(species, sizes, std::span(packet_).subspan(1 + species * votes, votes));
  }
}

void MomentReduction::join_parts(MomentSet wanted, double* result) const {
  const Offsets at = packet_offsets(wanted);
  const double* packet = packet_.data();
  const std::ptrdiff_t width = group_columns_[reducer_.group()].size();
  result = std::copy(packet, packet + at.density, result);
  for (const double* high = packet + at.density; high < packet + at.totals; high += 2 * width) {
    result = std::transform(high, high + width, high + width, result, std::plus<>());
  }
  result = std::copy(packet + at.totals, packet + at.least, result);
  for (int slots = at.least; slots < at.end; slots += reducer_.group_size()) {
    // Adding zero gives both zeros one sign, as a sum over ranks does.
    *result++ = *std::min_element(packet + slots, packet + slots + reducer_.group_size()) + 0.0;
  }
}

void MomentReduction::read_columns(MomentSet wanted) {
  const double* result = results_.data();
  for (int group = 0; group < reducer_.groups(); result += result_sizes_[group++]) {
    const Offsets at = result_offsets(wanted, group);
    const Interval columns = group_columns_[group];
    for (int species = 0; species < species_; ++species) {
      const double dv = axes_.v[species].spacing();
      const auto integrate = [&](int start, std::vector<double>& moment) {
        const double* sums = result + (start + species * columns.size());
        std::transform(sums, sums + columns.size(), moment.begin() + columns.lo,
                       [dv](double sum) { return sum * dv; });
      };
      if (wanted.density) integrate(at.density, density_[species]);
      if (wanted.flux) integrate(at.flux, flux_[species]);
    }
  }
}

void MomentReduction::read_totals(MomentSet wanted) {
  for (int species = 0; species < species_; ++species) {
    std::array<double, Totals::size> parts{};
    SpeciesMoments& of = moments_[species];
    of.min = infinity;
    const double* result = results_.data();
    for (int group = 0; group < reducer_.groups(); result += result_sizes_[group++]) {
      const Offsets at = result_offsets(wanted, group);
      for (int part = 0; part < Totals::size; ++part) {
        parts[part] += result[at.totals + species * Totals::size + part];
      }
      of.min = std::min(of.min, result[at.least + species]);
    }
    const double cell = axes_.x.spacing() * axes_.v[species].spacing();
    const auto integral = [&](int total) { return (parts[total] + parts[total + 1]) * cell; };
    of.second = integral(Totals::second);
    of.l1 = integral(Totals::absolute);
    of.l2_squared = integral(Totals::square);
    if (wanted.entropy) of.entropy = integral(Totals::entropy);
  }
}

}  // namespace vlasotile
