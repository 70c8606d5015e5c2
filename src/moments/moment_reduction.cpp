#include "moments/moment_reduction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <limits>

#include "base/errors.hpp"

namespace vlasotile {
namespace {

constexpr MomentSet every_moment{true, true, true, true};

}  // namespace

Reduction effective_reduction(const Layout& layout, Reduction wanted, FieldSolver solver) {
  if (wanted != Reduction::columns && wanted != Reduction::merged) return wanted;
  const bool has_groups = PacketLayout(layout, wanted, solver, 0).groups().count() > 1;
  return has_groups ? Reduction::columns : Reduction::merged;
}

double MomentReduction::values_for(const Layout& layout, const PacketLayout& packets) {
  int widest = 0;
  for (const Interval columns : packets.groups().columns) widest = std::max(widest, columns.size());
  const auto species = static_cast<double>(layout.tiling.species());
  const double others =
      (1 + species * (ScaleElection::votes_per_species + Totals::size + 1)) * layout.owners.ranks();
  const double packet = 4 * species * widest + others;
  const double moments = 2 * species * packets.held_columns().size();
  const double results = (packets.shares_columns() ? moments : 0) + others;
  if (const double most = std::max(packet, results); most > std::numeric_limits<int>::max()) {
    throw InputError(fmt::format(
        "space.points: the moments of {} species on {} columns make {:.3g} values, and one MPI "
        "call takes fewer than 2^31; use fewer points or species",
        species, layout.tiling.x.points, most));
  }
  // A non-blocking sum takes a copy of the packet, and MPI room for another.
  return (layout.owners.ranks() > 1 ? 3 : 1) * packet + results + moments;
}

MomentReduction::MomentReduction(const PhaseSpace& axes, const PacketLayout& packets,
                                 Reduction mode, ScaleElection& election, const Communicator& ranks)
    : axes_(axes),
      species_(static_cast<int>(axes.v.size())),
      packets_(packets),
      election_(election),
      reducer_(mode, packets.groups().count(), ranks),
      packet_(packets.packet(every_moment).end),
      result_starts_(packets.shares_columns() ? packets.groups().count() + 1 : 2),
      votes_(species_),
      totals_(species_),
      density_(species_, std::vector<double>(packets.held_columns().size())),
      flux_(density_) {
  if (packets.spread()) layer_.emplace(ranks, packets.groups().count());
  for (int group = 0; group + 1 < std::ssize(result_starts_); ++group) {
    results_.resize(results_.size() + packets.result(every_moment, group).end);
  }
  for (int species = 0; species < species_; ++species) {
    moments_.push_back({density_[species], flux_[species]});
  }
  note_scales();
}

void MomentReduction::note_scales() {
  for (int species = 0; species < species_; ++species) {
    const Axis& v = axes_.v[species];
    const SumSizes& bounds = election_.bounds_in_use(species);
    moments_[species].density_bound = bounds.density * v.length();
    moments_[species].flux_bound = bounds.flux * v.largest_magnitude() * v.length();
  }
}

void MomentReduction::merge(std::span<const TileSums> threads, SumRound round, MomentSet wanted,
                            Part part) {
  const PacketLayout::Offsets at = packets_.packet(wanted);
  const Interval own = packets_.groups().own_columns();
  const Interval columns = part.of(own);
  const std::ptrdiff_t row = own.size();
  for (int species = 0; species < species_; ++species) {
    double* const first = packet_.data() + 2 * row * species + (columns.lo - own.lo);
    merge_columns(threads, round, species, columns,
                  {wanted.density ? first + at.density : nullptr,
                   wanted.flux ? first + at.flux : nullptr, row});
  }
  if (part.is_last()) merge_totals(threads, round, wanted);
}

void MomentReduction::merge_totals(std::span<const TileSums> threads, SumRound round,
                                   MomentSet wanted) {
  const PacketLayout::Offsets at = packets_.packet(wanted);
  std::fill(packet_.begin() + at.totals, packet_.begin() + at.end, 0.0);
  for (int species = 0; species < species_; ++species) {
    SpeciesTotals totals;
    for (const TileSums& thread : threads) thread.add_totals_to(totals, round, species);
    if (wanted.norms) {
      std::ranges::copy(totals.parts, &packet_[at.totals + species * Totals::size]);
      packet_[at.least + species * packets_.group_size() + reducer_.place_in_group()] =
          totals.least;
    }
    // A flux may well cancel, and is still wanted only to the precision of the density.
    SumSizes& sizes = totals.sizes;
    sizes.flux = std::max(sizes.density, sizes.flux / axes_.v[species].largest_magnitude());
    constexpr int votes = ScaleElection::votes_per_species;
    election_.vote(species, sizes, std::span(packet_).subspan(1 + species * votes, votes));
  }
}

std::span<double> MomentReduction::closed_packet(MomentSet wanted, bool wants_to_stop) {
  packet_[0] = wants_to_stop ? 1 : 0;
  return std::span(packet_).first(packets_.packet(wanted).end);
}

void MomentReduction::sum(MomentSet wanted, bool wants_to_stop) {
  reducer_.sum(closed_packet(wanted, wants_to_stop), packets_.packet(wanted).flux);
}

void MomentReduction::start_sum(MomentSet wanted, bool wants_to_stop) {
  reducer_.start_sum(closed_packet(wanted, wants_to_stop), packets_.packet(wanted).flux);
}

Agreement MomentReduction::share(MomentSet wanted, std::span<GroupSum* const> riders) {
  const int results = static_cast<int>(result_starts_.size()) - 1;
  for (int group = 0; group < results; ++group) {
    result_starts_[group + 1] = result_starts_[group] + packets_.result(wanted, group).end;
  }
  write_result(wanted, &results_[result_starts_[results > 1 ? packets_.groups().own : 0]]);
  if (results > 1) reducer_.share(results_, result_starts_);

  votes_.clear();
  totals_.clear();
  for (int group = 0; group < results; ++group) {
    const std::span result = std::span(results_).subspan(result_starts_[group]);
    votes_.add(result);
    if (wanted.norms)
      totals_.join(result.subspan(packets_.result(wanted, group).totals), {}, false);
  }
  if (layer_) {
    group_sums_.assign(1, &votes_);
    if (wanted.norms && reducer_.place_in_group() == 0) group_sums_.push_back(&totals_);
    group_sums_.insert(group_sums_.end(), riders.begin(), riders.end());
    layer_->add_up(group_sums_);
  }
  if (wanted.norms) read_totals(wanted);
  return votes_.agreement(wanted);
}

void MomentReduction::write_result(MomentSet wanted, double* result) const {
  const PacketLayout::Offsets at = packets_.packet(wanted);
  const double* packet = packet_.data();
  result = std::copy(packet, packet + at.density, result);
  if (packets_.shares_columns()) {
    const std::ptrdiff_t width = packets_.groups().own_columns().size();
    for (const double* high = packet + at.density; high < packet + at.totals; high += 2 * width) {
      result = std::transform(high, high + width, high + width, result, std::plus<>());
    }
  }
  result = std::copy(packet + at.totals, packet + at.least, result);
  for (int slots = at.least; slots < at.end; slots += packets_.group_size()) {
    // Adding zero gives both zeros one sign, as a sum over ranks does.
    *result++ = *std::min_element(packet + slots, packet + slots + packets_.group_size()) + 0.0;
  }
}

void MomentReduction::read_columns(MomentSet wanted, Part part) {
  const Interval held = packets_.held_columns();
  const Interval columns = part.of(held);
  const auto read = [&](int PacketLayout::Offsets::* section, int species, double* moment) {
    const double dv = axes_.v[species].spacing();
    if (!packets_.shares_columns()) {
      const std::ptrdiff_t row = held.size();
      const double* high = packet_.data() + packets_.packet(wanted).*section + 2 * row * species;
      for (int i = columns.lo - held.lo; i < columns.hi - held.lo; ++i) {
        moment[i] = (high[i] + high[row + i]) * dv;
      }
      return;
    }
    for (int group = 0; group < packets_.groups().count(); ++group) {
      const Interval of_group = packets_.groups().columns[group];
      const Interval both = intersect(columns, of_group);
      if (both.empty()) continue;
      const int first = packets_.result(wanted, group).*section + species * of_group.size();
      const double* sums = &results_[result_starts_[group] + first + (both.lo - of_group.lo)];
      std::transform(sums, sums + both.size(), moment + both.lo,
                     [dv](double sum) { return sum * dv; });
    }
  };
  for (int species = 0; species < species_; ++species) {
    if (wanted.density) read(&PacketLayout::Offsets::density, species, density_[species].data());
    if (wanted.flux) read(&PacketLayout::Offsets::flux, species, flux_[species].data());
  }
}

void MomentReduction::read_totals(MomentSet wanted) {
  for (int species = 0; species < species_; ++species) {
    SpeciesMoments& of = moments_[species];
    const double cell = axes_.x.spacing() * axes_.v[species].spacing();
    const auto integral = [&](int total) { return totals_.total(species, total) * cell; };
    of.min = totals_.least(species);
    of.second = integral(Totals::second);
    of.l1 = integral(Totals::absolute);
    of.l2_squared = integral(Totals::square);
    if (wanted.entropy) of.entropy = integral(Totals::entropy);
  }
}

}  // namespace vlasotile
