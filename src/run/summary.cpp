#include "run/summary.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/choices.hpp"

namespace vlasotile {
namespace {

using Json = nlohmann::ordered_json;

void add_parallel(Json& json, const ParallelSummary& parallel) {
  json["tile"] = parallel.tile;
  json["simd"] = name_of(parallel.simd);
  json["decomposition"] = name_of(parallel.modes.decomposition);
  json["ghosts"] = name_of(parallel.modes.ghosts);
  json["messages"] = name_of(parallel.modes.messages);
  json["reduction"] = name_of(parallel.modes.reduction);
  json["messages_per_step"] = parallel.messages_per_step;
  json["bytes_per_step"] = parallel.bytes_per_step;
}

void add_outcome(Json& json, const Outcome& outcome, const Case& setup) {
  json["setup_seconds"] = outcome.setup_seconds;
  json["loop_seconds"] = outcome.loop_seconds;
  json["updates_per_second"] = updates_per_second(outcome, setup);
  json["peak_memory_bytes"] = outcome.peak_memory_bytes;
  if (outcome.copied_bytes_per_step) json["copied_bytes_per_step"] = *outcome.copied_bytes_per_step;
  Json& phases = json["phases"] = Json::object();
  for (const PhaseTimes& times : outcome.phases) {
    phases[std::string(name_of(times.phase))] = {
        {"min", times.min}, {"mean", times.mean}, {"max", times.max}};
  }
  json["checksum"] = fmt::format("{:016x}", outcome.checksum);
}

}  // namespace

std::optional<RunEnd> ending_in(const std::string& text) {
  const Json summary = Json::parse(text, nullptr, false);
  if (!summary.contains("steps") || !summary["steps"].is_number_integer()) return std::nullopt;
  const Json status = summary.value("status", Json());
  if (status != "finished" && status != "stopped") return std::nullopt;
  return RunEnd{status == "finished", summary["steps"].get<Step>()};
}

std::string to_json(const Summary& summary, const Case& setup) {
  Json json{{"format", 1}};
  if (summary.outcome) json["status"] = summary.outcome->status;
  json["steps"] = summary.steps;
  json["time"] = setup.time.at(summary.steps);
  json["ranks"] = summary.ranks;
  json["threads"] = summary.threads;
  json["variant"] = summary.parallel ? setup.parallel.variant : "reference";
  if (summary.parallel) add_parallel(json, *summary.parallel);
  if (summary.outcome) add_outcome(json, *summary.outcome, setup);
  for (const auto& [key, value] : summary.extras) json[key] = value;
  json["version"] = version();
  return json.dump(2) + '\n';
}

double updates_per_second(const Outcome& outcome, const Case& setup) {
  if (outcome.steps_taken == 0) return 0;
  return grid_points(setup) * static_cast<double>(outcome.steps_taken) / outcome.loop_seconds;
}

std::string_view version() { return VLASOTILE_VERSION; }

}  // namespace vlasotile
