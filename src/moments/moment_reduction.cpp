#include "moments/moment_reduction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <limits>

#include "base/errors.hpp"

namespace vlasotile {

Reduction effective_reduction(const Layout& layout, Reduction wanted, FieldSolver solver) {
  if (wanted != Reduction::columns && wanted != Reduction::merged) return wanted;
  const bool has_groups = PacketLayout(layout, wanted, solver, 0).groups().count() > 1;
  return has_groups ? Reduction::columns : Reduction::merged;
}

double MomentReduction::values_for(const Layout& layout, const PacketLayout& packets,
                                   MomentSet most) {
  int widest = 0;
  for (const Interval columns : packets.groups().columns) widest = std::max(widest, columns.size());
  const auto species = static_cast<double>(layout.tiling.species());
  const double others = (1 + species * (ScaleElection::votes_per_species + Totals::size + 1 +
                                        (most.flows ? flow_parts : 0))) *
                        layout.owners.ranks();
  const double rows = column_moment_count(most) * species;
  const double packet = 2 * rows * widest + others;
  const double moments = rows * packets.held_columns().size();
  const double results = (packets.shares_columns() ? moments : 0) + others;
  if (const double count = std::max(packet, results); count > std::numeric_limits<int>::max()) {
    throw InputError(fmt::format(
        "space.points: the moments of {} species on {} columns make {:.3g} values, and one MPI "
        "call takes fewer than 2^31; use fewer points or species",
        species, layout.tiling.x.points, count));
  }
  // A non-blocking sum takes a copy of the packet, and MPI room for another.
  return (layout.owners.ranks() > 1 ? 3 : 1) * packet + results + moments;
}

MomentReduction::MomentReduction(const PhaseSpace& axes, const PacketLayout& packets,
                                 Reduction mode, MomentSet most, ScaleElection& election,
                                 const Communicator& ranks)
    : axes_(axes),
      species_(static_cast<int>(axes.v.size())),
      packets_(packets),
      election_(election),
      reducer_(mode, packets.groups().count(), ranks),
      packet_(packets.packet(most).end),
      result_starts_(packets.shares_columns() ? packets.groups().count() + 1 : 2),
      votes_(species_),
      flows_(species_),
      totals_(species_),
      columns_(species_) {
  if (packets.spread()) layer_.emplace(ranks, packets.groups().count());
  for (int group = 0; group + 1 < std::ssize(result_starts_); ++group) {
    results_.resize(results_.size() + packets.result(most, group).end);
  }
  for (PerColumnMoment<std::vector<double>>& of : columns_) {
    std::fill_n(of.begin(), column_moment_count(most),
                std::vector<double>(packets.held_columns().size()));
    moments_.push_back({of[0], of[1], of[2], of[3]});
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
    MergedRows to{.low_offset = row};
    for (std::size_t moment = 0; moment < column_moments.size(); ++moment) {
      if (wanted.*column_moments[moment]) to.high[moment] = first + at.columns[moment];
    }
    merge_columns(threads, round, species, columns, to);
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
    if (wanted.flows) std::ranges::copy(totals.flows, &packet_[at.flows + species * flow_parts]);
    if (wanted.norms) {
      std::ranges::copy(totals.parts, &packet_[at.totals + species * Totals::size]);
      packet_[at.least + species * packets_.group_size() + reducer_.place_in_group()] =
          totals.least;
    }
    // A flux or a flow may well cancel, and is still wanted only to the precision of the density.
    SumSizes& sizes = totals.sizes;
    sizes.flux = std::max(sizes.density, sizes.flux / axes_.v[species].largest_magnitude());
    sizes.flows = std::max(sizes.density, sizes.flows);
    constexpr int votes = ScaleElection::votes_per_species;
    election_.vote(species, sizes, std::span(packet_).subspan(1 + species * votes, votes));
  }
}

std::span<double> MomentReduction::closed_packet(MomentSet wanted, bool wants_to_stop) {
  packet_[0] = wants_to_stop ? 1 : 0;
  return std::span(packet_).first(packets_.packet(wanted).end);
}

void MomentReduction::sum(MomentSet wanted, bool wants_to_stop) {
  reducer_.sum(closed_packet(wanted, wants_to_stop), packets_.packet(wanted).columns[1]);
}

void MomentReduction::start_sum(MomentSet wanted, bool wants_to_stop) {
  reducer_.start_sum(closed_packet(wanted, wants_to_stop), packets_.packet(wanted).columns[1]);
}

Agreement MomentReduction::share(MomentSet wanted, std::span<GroupSum* const> riders) {
  const int results = static_cast<int>(result_starts_.size()) - 1;
  for (int group = 0; group < results; ++group) {
    result_starts_[group + 1] = result_starts_[group] + packets_.result(wanted, group).end;
  }
  write_result(wanted, &results_[result_starts_[results > 1 ? packets_.groups().own : 0]]);
  if (results > 1) reducer_.share(results_, result_starts_);

  votes_.clear();
  if (wanted.flows) flows_.clear();
  totals_.clear();
  for (int group = 0; group < results; ++group) {
    const std::span result = std::span(results_).subspan(result_starts_[group]);
    votes_.add(result);
    if (wanted.flows) flows_.join(result.subspan(packets_.result(wanted, group).flows), {}, false);
    if (wanted.norms)
      totals_.join(result.subspan(packets_.result(wanted, group).totals), {}, false);
  }
  if (layer_) {
    group_sums_.assign(1, &votes_);
    if (wanted.flows) group_sums_.push_back(&flows_);
    if (wanted.norms && reducer_.place_in_group() == 0) group_sums_.push_back(&totals_);
    group_sums_.insert(group_sums_.end(), riders.begin(), riders.end());
    layer_->add_up(group_sums_);
  }
  read_totals(wanted);
  return votes_.agreement(wanted);
}

void MomentReduction::write_result(MomentSet wanted, double* result) const {
  const PacketLayout::Offsets at = packets_.packet(wanted);
  const double* packet = packet_.data();
  result = std::copy(packet, packet + at.columns.front(), result);
  if (packets_.shares_columns()) {
    const std::ptrdiff_t width = packets_.groups().own_columns().size();
    for (const double* high = packet + at.columns.front(); high < packet + at.flows;
         high += 2 * width) {
      result = std::transform(high, high + width, high + width, result, std::plus<>());
    }
  }
  result = std::copy(packet + at.flows, packet + at.least, result);
  for (int slots = at.least; slots < at.end; slots += packets_.group_size()) {
    // Adding zero gives both zeros one sign, as a sum over ranks does.
    *result++ = *std::min_element(packet + slots, packet + slots + packets_.group_size()) + 0.0;
  }
}

void MomentReduction::read_columns(MomentSet wanted, Part part) {
  const Interval held = packets_.held_columns();
  const Interval columns = part.of(held);
  const auto read = [&](std::size_t section, int species) {
    double* const moment = columns_[species][section].data();
    const double dv = axes_.v[species].spacing();
    if (!packets_.shares_columns()) {
      const std::ptrdiff_t row = held.size();
      const double* high =
          packet_.data() + packets_.packet(wanted).columns[section] + 2 * row * species;
      for (int i = columns.lo - held.lo; i < columns.hi - held.lo; ++i) {
        moment[i] = (high[i] + high[row + i]) * dv;
      }
      return;
    }
    for (int group = 0; group < packets_.groups().count(); ++group) {
      const Interval of_group = packets_.groups().columns[group];
      const Interval both = intersect(columns, of_group);
      if (both.empty()) continue;
      const int first = packets_.result(wanted, group).columns[section] + species * of_group.size();
      const double* sums = &results_[result_starts_[group] + first + (both.lo - of_group.lo)];
      std::transform(sums, sums + both.size(), moment + both.lo,
                     [dv](double sum) { return sum * dv; });
    }
  };
  for (int species = 0; species < species_; ++species) {
    for (std::size_t moment = 0; moment < column_moments.size(); ++moment) {
      if (wanted.*column_moments[moment]) read(moment, species);
    }
  }
}

void MomentReduction::read_totals(MomentSet wanted) {
  for (int species = 0; species < species_; ++species) {
    SpeciesMoments& of = moments_[species];
    const double cell = axes_.x.spacing() * axes_.v[species].spacing();
    if (wanted.flows) of.flows = flows_.total(species, cell);
    if (!wanted.norms) continue;
    const auto integral = [&](int total) { return totals_.total(species, total) * cell; };
    of.min = totals_.least(species);
    of.second = integral(Totals::second);
    of.l1 = integral(Totals::absolute);
    of.l2_squared = integral(Totals::square);
    if (wanted.entropy) of.entropy = integral(Totals::entropy);
  }
}

}  // namespace vlasotile
