#include "solver/tiled_distribution.hpp"

#include <numeric>
#include <optional>

#include "base/array_reductions.hpp"
#include "base/floating_point_modes.hpp"
#include "base/threads.hpp"
#include "moments/exact_parts.hpp"
#include "physics/failures.hpp"
#include "solver/initial_state.hpp"

namespace vlasotile {
namespace {

TileStore allocate_tiles(const Layout& layout, const Communicator& ranks) {
  std::optional<TileStore> tiles;
  ranks.run_and_share_errors([&] { tiles.emplace(layout, ranks.rank()); });
  return std::move(tiles).value();
}

/// Calls visit(tile, values) for each row of a species' tiles, on all threads.
template <typename Visit>
void for_each_row(int species, const TileStore& tiles, int buffer, int threads, Visit visit) {
  parallel_for(tiles.count(), threads, [&](TileId tile, int) {
    if (tiles.key(tile).species != species) return;
    const TargetBlock block = tiles.block(tile, buffer);
    for (int row = 0; row < block.box.v.size(); ++row) {
      visit(tile, std::span(block.first + row * block.stride, block.box.x.size()));
    }
  });
}

/// Collective. Takes a species to its `density`, and returns the factor, which an exact sum keeps
/// the same on every layout.
double scale_to_density(const Case& setup, int species, double largest, const TileStore& tiles,
                        int buffer, const Resources& resources) {
  const Axis& v = setup.species[species].v;
  const ExactSumScale scale = scale_for(largest, static_cast<double>(setup.x.points) * v.points);
  std::vector<double> high(tiles.count());
  std::vector<double> low(tiles.count());
  for_each_row(species, tiles, buffer, resources.threads, [&](TileId tile, std::span<double> row) {
    resources.kernels.add_parts_to_total(row.data(), static_cast<int>(row.size()), scale,
                                         &high[tile], &low[tile]);
  });
  const auto total = [&](const std::vector<double>& parts) {
    return resources.ranks.sum(std::reduce(parts.begin(), parts.end()));
  };
  const double high_total = total(high);
  const double mean_density = (high_total + total(low)) * v.spacing() / setup.x.points;
  const double factor = factor_to_density(setup, species, {largest, mean_density});
  for_each_row(species, tiles, buffer, resources.threads, [&](TileId, std::span<double> row) {
    for (double& value : row) value *= factor;
  });
  return factor;
}

/// Returns each species' largest |f| at step 0, over all ranks.
std::vector<double> fill_tiles(const Case& setup, const InitialCondition& start,
                               const TileStore& tiles, int buffer, const Resources& resources) {
  std::vector<double> largest;
  resources.ranks.run_and_share_errors(
      [&] { largest = fill_initial_state(setup, start, tiles, buffer, resources.threads); });
  for (int species = 0; species < std::ssize(largest); ++species) {
    largest[species] = start.saved ? start.saved->species[species].largest_value
                                   : resources.ranks.max(largest[species]);
    if (start.saved || !setup.species[species].density) continue;
    largest[species] *=
        scale_to_density(setup, species, largest[species], tiles, buffer, resources);
  }
  return largest;
}

std::vector<InitialMeasures> measure(MomentSums& sums) {
  const FlushDenormals mode;
  std::vector<InitialMeasures> measures(sums.moments().size());
  for (int species = 0; species < std::ssize(measures); ++species) {
    measures[species] = {sums.largest_initial_value(species),
                         mean_of(sums.on_whole_axis(sums.moments()[species].density))};
  }
  return measures;
}

}  // namespace

TiledDistribution::TiledDistribution(const Case& setup, const InitialCondition& start,
                                     const Layout& layout, int buffer, MomentSet wanted,
                                     const Resources& resources)
    : setup_(setup),
      resources_(resources),
      tiles_(allocate_tiles(layout, resources.ranks)),
      sums_(phase_space_of(setup), fill_tiles(setup, start, tiles_, buffer, resources),
            setup.parallel.modes.reduction, setup.field.solver, tiles_, buffer, wanted, resources),
      measures_(start.saved ? start.saved->species : measure(sums_)) {}

std::vector<LocalDistribution> TiledDistribution::local_parts(int buffer) const {
  std::vector<LocalDistribution> f(measures_.size());
  for (int species = 0; species < std::ssize(f); ++species) {
    f[species] = {tiles_.owned(species), [=, this](const Box& part, std::span<double> values) {
                    tiles_.read(species, part, buffer, values);
                  }};
  }
  return f;
}

std::vector<SpeciesHealth> TiledDistribution::health() const {
  std::vector<SpeciesHealth> health(measures_.size());
  for (int species = 0; species < std::ssize(health); ++species) {
    health[species] = {measures_[species], resources_.ranks.max(sums_.largest_at_edge(species)),
                       sums_.moments()[species].min};
  }
  return health;
}

std::uint64_t TiledDistribution::checksum(int buffer) const {
  std::vector<std::uint64_t> of_tile(tiles_.count());
  parallel_for(tiles_.count(), resources_.threads, [&](TileId tile, int) {
    const Box& box = tiles_.box(tile);
    for (int row = box.v.lo; row < box.v.hi; ++row) {
      const std::span values(tiles_.block(tile, buffer, {box.x, {row, row + 1}}).first,
                             box.x.size());
      of_tile[tile] += checksum_of(setup_, tiles_.key(tile).species,
                                   std::int64_t{row} * setup_.x.points + box.x.lo, values);
    }
  });
  return resources_.ranks.sum(std::reduce(of_tile.begin(), of_tile.end()));
}

}  // namespace vlasotile
