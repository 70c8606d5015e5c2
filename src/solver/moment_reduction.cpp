#include "solver/moment_reduction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "vlasotile/errors.hpp"

namespace vlasotile {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

int group_count(const Case& setup, const Layout& layout) {
  const std::optional<RankGrid> grid = layout.owners.grid();
  return setup.parallel.modes.reduction == Reduction::columns && grid ? grid->along_x : 1;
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

Reduction effective_reduction(const Case& setup, const Layout& layout) {
  const Reduction wanted = setup.parallel.modes.reduction;
  return wanted == Reduction::columns && group_count(setup, layout) == 1 ? Reduction::merged
                                                                         : wanted;
}

double MomentReduction::values_for(const Case& setup, const Layout& layout) {
  int widest = 0;
  for (const Interval columns : columns_of_groups(layout, group_count(setup, layout))) {
    widest = std::max(widest, columns.size());
  }
  const auto species = static_cast<double>(setup.species.size());
  const double others =
      (1 + species * (ScaleElection::votes_per_species + Totals::size + 1)) * layout.owners.ranks();
  const double packet = 4 * species * widest + others;
  const double results = 2 * species * setup.x.points + others;
  if (const double most = std::max(packet, results); most > std::numeric_limits<int>::max()) {
    throw InputError(fmt::format(
        "space.points: the moments of {} species on {} columns make {:.3g} values, and one MPI "
        "call takes fewer than 2^31; use fewer points or species",
        species, setup.x.points, most));
  }
  // MPI's own sum takes room for a packet, and the moments as much as the results.
  return (layout.owners.ranks() > 1 ? 2 : 1) * packet + 2 * results;
}

int MomentReduction::Offsets::size(SumLevel level) const {
  if (level == SumLevel::density) return flux;
  return level == SumLevel::flux ? totals : end;
}

MomentReduction::MomentReduction(const Case& setup, const Layout& layout, const Communicator& ranks)
    : setup_(setup),
      species_(layout.tiling.species()),
      reducer_(setup.parallel.modes.reduction, group_count(setup, layout), ranks),
      group_columns_(columns_of_groups(layout, reducer_.groups())),
      packet_offsets_(offsets_for(group_columns_[reducer_.group()], 2, reducer_.group_size())),
      packet_(packet_offsets_.end),
      result_sizes_(reducer_.groups()),
      votes_(packet_offsets_.density),
      density_(species_, std::vector<double>(setup.x.points)),
      flux_(density_),
      moments_(species_) {
  for (int group = 0; group < reducer_.groups(); ++group) {
    results_.resize(results_.size() + result_offsets(group).end);
  }
  for (int species = 0; species < species_; ++species) {
    moments_[species].density = density_[species];
    moments_[species].flux = flux_[species];
  }
}

MomentReduction::Offsets MomentReduction::offsets_for(Interval columns, int parts,
                                                      int least_slots) const {
  Offsets at;
  at.density = 1 + species_ * ScaleElection::votes_per_species;
  at.flux = at.density + species_ * parts * columns.size();
  at.totals = at.flux + species_ * parts * columns.size();
  at.least = at.totals + species_ * Totals::size;
  at.end = at.least + species_ * least_slots;
  return at;
}

MomentReduction::Offsets MomentReduction::result_offsets(int group) const {
  return offsets_for(group_columns_[group], 1, 1);
}

MomentReduction::Agreement MomentReduction::reduce(std::span<TileSums> threads, SumLevel level,
                                                   ScaleElection& scales, bool wants_to_stop) {
  fill_packet(threads, level, scales);
  packet_[0] = wants_to_stop ? 1 : 0;
  reducer_.sum(std::span(packet_).first(packet_offsets_.size(level)), packet_offsets_.flux);

  for (int group = 0; group < reducer_.groups(); ++group) {
    result_sizes_[group] = result_offsets(group).size(level);
  }
  const int own_start =
      std::reduce(result_sizes_.begin(), result_sizes_.begin() + reducer_.group());
  join_parts(level, results_.data() + own_start);
  reducer_.share(results_, result_sizes_);

  read_columns(level);
  if (level >= SumLevel::diagnostics) read_totals();
  std::ranges::fill(votes_, 0.0);
  const double* result = results_.data();
  for (const int size : result_sizes_) {
    std::transform(votes_.begin(), votes_.end(), result, votes_.begin(), std::plus<>());
    result += size;
  }
  return {votes_.front() > 0, ScaleElection::were_right(level, std::span(votes_).subspan(1))};
}

void MomentReduction::fill_packet(std::span<TileSums> threads, SumLevel level,
                                  ScaleElection& scales) {
  const Offsets& at = packet_offsets_;
  std::fill_n(packet_.begin(), at.size(level), 0.0);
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
    *destination.least = infinity;
    for (TileSums& thread : threads) thread.move_into(species, level, destination);
    // A flux may well cancel, and is still wanted only to the precision of the density.
    sizes.flux =
        std::max(sizes.density, sizes.flux / setup_.species[species].v.largest_magnitude());
    constexpr int votes = ScaleElection::votes_per_species;
    scales.vote(species, sizes, std::span(packet_).subspan(1 + species * votes, votes));
  }
}

void MomentReduction::join_parts(SumLevel level, double* result) const {
  const std::ptrdiff_t width = group_columns_[reducer_.group()].size();
  const double* parts = packet_.data() + packet_offsets_.density;
  result = std::copy(packet_.data(), parts, result);
  const int rows = level == SumLevel::density ? species_ : 2 * species_;
  for (int row = 0; row < rows; ++row, parts += 2 * width) {
    result = std::transform(parts, parts + width, parts + width, result, std::plus<>());
  }
  if (level < SumLevel::diagnostics) return;

  result = std::copy(parts, packet_.data() + packet_offsets_.least, result);
  const double* slots = packet_.data() + packet_offsets_.least;
  for (int species = 0; species < species_; ++species, slots += reducer_.group_size()) {
    // Adding zero gives both zeros one sign, as a sum over ranks does.
    *result++ = *std::min_element(slots, slots + reducer_.group_size()) + 0.0;
  }
}

void MomentReduction::read_columns(SumLevel level) {
  const double* result = results_.data();
  for (int group = 0; group < reducer_.groups(); result += result_sizes_[group++]) {
    const Offsets at = result_offsets(group);
    const Interval columns = group_columns_[group];
    for (int species = 0; species < species_; ++species) {
      const double dv = setup_.species[species].v.spacing();
      const auto integrate = [&](int start, std::vector<double>& moment) {
        const double* sums = result + (start + species * columns.size());
        std::transform(sums, sums + columns.size(), moment.begin() + columns.lo,
                       [dv](double sum) { return sum * dv; });
      };
      integrate(at.density, density_[species]);
      if (level >= SumLevel::flux) integrate(at.flux, flux_[species]);
    }
  }
}

void MomentReduction::read_totals() {
  for (int species = 0; species < species_; ++species) {
    std::array<double, Totals::size> parts{};
    SpeciesMoments& of = moments_[species];
    of.min = infinity;
    const double* result = results_.data();
    for (int group = 0; group < reducer_.groups(); result += result_sizes_[group++]) {
      const Offsets at = result_offsets(group);
      for (int part = 0; part < Totals::size; ++part) {
        parts[part] += result[at.totals + species * Totals::size + part];
      }
      of.min = std::min(of.min, result[at.least + species]);
    }
    const double cell = setup_.x.spacing() * setup_.species[species].v.spacing();
    const auto integral = [&](int total) { return (parts[total] + parts[total + 1]) * cell; };
    of.second = integral(Totals::second);
    of.l1 = integral(Totals::absolute);
    of.l2_squared = integral(Totals::square);
    if (setup_.output.entropy) of.entropy = integral(Totals::entropy);
  }
}

}  // namespace vlasotile
