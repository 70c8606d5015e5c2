#include "guards/flow_warnings.hpp"

#include <fmt/format.h>

#include <cmath>

#include "guards/start_warnings.hpp"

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

}  // namespace

void warn_of_flows(const Case& setup, const StartSurvey& survey, Verdicts& verdicts) {
  std::optional<MissedFeature> brief = briefest_at_walls(setup);
  for (std::size_t index = 0; index < setup.species.size(); ++index) {
    const FlowSurvey& flows = survey.flows[index];
    for (const FeedSurvey& feed : flows.feeds)
      check_feed(setup.species[index], index, feed, verdicts);
    if (flows.thin) warn_of_thin_layer(setup, setup.species[index], *flows.thin, verdicts);
    if (!brief) brief = flows.brief;
  }
  if (!brief) return;
  verdicts.warn(brief_feature_warning(brief->key, brief->feature, setup.time.dt));
  verdicts.everything = verdicts.energy = true;
}

}  // namespace vlasotile
