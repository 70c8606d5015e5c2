#include "guards/flow_warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "case/formula/expression.hpp"

namespace vlasotile {
namespace {

void check_feed(const Species& species, std::size_t index, const FeedSurvey& feed,
                Verdicts& verdicts) {
  const std::string key = fmt::format("species.{}.{}", species.name, feed.name);
  if (feed.points_outward) {
    verdicts.warn(fmt::format(
        "{} brings next to nothing, as only particles with v {} 0 enter there and v has its sign; "
        "turn its drift around, or change species.{}.v_range",
        key, feed.side == left_side ? ">" : "<", species.name));
  } else if (feed.narrowest && !verdicts.coarse_in_v.contains(index)) {
    verdicts.warn(narrow_feature_warning(key, species, *feed.narrowest, 0));
    verdicts.blame_v_points(index);
  } else if (feed.share_at_edge > most_at_edge && verdicts.edge.insert(index).second) {
    verdicts.warn(fmt::format(
        "{} at the edge of the v_range is {:.2g} of its maximum, so the particles beyond are left "
        "out; widen species.{}.v_range",
        key, feed.share_at_edge, species.name));
  }
}

void warn_of_thin_layer(const Case& setup, const Species& species, const MissedFeature& layer,
                        Verdicts& verdicts) {
  const double width = layer.feature.width.value();
  const bool blames_step = least_layer_spacing(setup, species) > setup.x.spacing();
  verdicts.warn(fmt::format(
      "{} has a layer near x = {:.4g} that is only {:.2g} wide, {}; {}, or widen the layer",
      layer.key, layer.feature.position, width,
      blames_step ? "which fast particles jump in one step" : "too thin for the cells",
      blames_step ? fmt::format("lower time.dt to {:.2g} or less",
                                2 * width / species.v.largest_magnitude())
                  : fmt::format("raise space.points to {:.0f} or more",
                                std::ceil(2 * setup.x.length() / width))));
  verdicts.energy = true;
}

/// The split step gives the drift (a dt / 2) coth(nu dt / 2) in place of a / nu. A sink that is
/// stiff only in a layer is a sponge, whose inside does not matter.
void check_stiffness(const Case& setup, const Species& species, double least_rate,
                     Verdicts& verdicts) {
  const double half = least_rate * setup.time.dt / 2;
  const bool feels_force =
      species.charge != 0 && (setup.field.coupling != 0 || setup.field.external || setup.walls);
  if (!(half > 0.5) || !feels_force || !species.sink_target) return;
  verdicts.warn(fmt::format(
      "species.{}.sink_rate times time.dt is {:.3g} or more everywhere, so the drift that a field "
      "gives them is {:.0f}% too fast; lower time.dt to well under {:.2g}",
      species.name, 2 * half, 100 * (half / std::tanh(half) - 1), 1 / least_rate));
  verdicts.energy = true;
}

/// A uniform charge that blows itself apart gives a particle up to coupling rho length^2 / 16 for
/// each unit of its own charge.
void check_charge_between_walls(const StartingPlasma& plasma, Verdicts& verdicts) {
  const Case& setup = plasma.setup;
  const std::optional<Formula>& background = setup.field.background;
  if (!setup.walls || setup.boltzmann || setup.field.coupling <= 0 || !background ||
      !case_file::parse_expression(*background).result().is_zero())
    return;
  double charge = 0;
  for (std::size_t index = 0; index < setup.species.size(); ++index)
    charge += setup.species[index].charge * plasma.health[index].initial.mean_density;
  const double potential = setup.field.coupling * charge * std::pow(setup.x.length() / 4, 2);
  for (std::size_t index = 0; index < setup.species.size(); ++index) {
    const Species& species = setup.species[index];
    const bool is_uniform =
        std::ranges::min(plasma.densities[index]) > 0.1 * plasma.health[index].initial.mean_density;
    if (!is_uniform ||
        2 * species.charge_over_mass() * potential <= std::pow(species.v.largest_magnitude(), 2))
      continue;
    verdicts.warn(fmt::format(
        "between walls nothing cancels the mean charge density of {0:.3g}, and its field will "
        R"(drive {1} out of their v_range; set field.background = "neutral", or widen )"
        "species.{1}.v_range",
        charge, species.name));
    verdicts.everything = verdicts.energy = true;
    return;
  }
}

}  // namespace

void warn_of_flows(const StartingPlasma& plasma, const StartSurvey& survey, Verdicts& verdicts) {
  const Case& setup = plasma.setup;
  if (!plasma.start.saved) check_charge_between_walls(plasma, verdicts);
  std::optional<MissedFeature> brief = briefest_at_walls(setup);
  for (std::size_t index = 0; index < setup.species.size(); ++index) {
    const FlowSurvey& flows = survey.flows[index];
    for (const FeedSurvey& feed : flows.feeds)
      check_feed(setup.species[index], index, feed, verdicts);
    if (flows.thin) warn_of_thin_layer(setup, setup.species[index], *flows.thin, verdicts);
    check_stiffness(setup, setup.species[index], flows.least_rate, verdicts);
    if (!brief) brief = flows.brief;
  }
  if (!brief) return;
  verdicts.warn(brief_feature_warning(brief->key, brief->feature, setup.time.dt));
  verdicts.everything = verdicts.energy = true;
}

}  // namespace vlasotile
