#include "run/summary.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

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
  json["output_seconds"] = outcome.output_seconds;
  json["total_seconds"] = outcome.total_seconds;
  json["updates_per_second"] = updates_per_second(outcome, setup);
  json["peak_memory_bytes"] = outcome.peak_memory_bytes;
  if (outcome.copied_bytes_per_step) json["copied_bytes_per_step"] = *outcome.copied_bytes_per_step;
  Json& phases = json["phases"] = Json::object();
  for (const PhaseTimes& times : outcome.phases) {
    phases[std::string(name_of(times.phase))] = {
        {"min", times.min}, {"mean", times.mean}, {"max", times.max}};
  }
  Json& shares = json["shares"] = Json::object();
  for (int share = 0; outcome.shares && share < share_count; ++share) {
    shares[std::string(name_of(static_cast<Share>(share)))] = (*outcome.shares)[share];
  }
  json["checksum"] = fmt::format("{:016x}", outcome.checksum);
  json["warnings"] = outcome.warnings;
}

void add_provenance(Json& json, const Provenance& provenance) {
  Json info = Json::object();
  for (const auto& [name, value] : provenance.info) info[name] = value;
  std::set<std::string> hosts;
  Json processors = Json::array();
  for (const Provenance::Rank& rank : provenance.ranks) {
    hosts.insert(rank.host);
    processors.push_back({{"host", rank.host}, {"threads", rank.processors}});
  }
  json["provenance"] = {
      {"commit", commit()},
      {"info", info},
      {"date", provenance.date},
      {"hosts", hosts},
      {"cpu_model", provenance.cpu_model},
      {"variables", provenance.variables},
      {"processors", processors},
  };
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
  json["field_solver"] = name_of(setup.field.solver);
  if (summary.parallel) add_parallel(json, *summary.parallel);
  if (summary.outcome) add_outcome(json, *summary.outcome, setup);
  for (const auto& [key, value] : summary.extras) json[key] = value;
  json["version"] = version();
  if (summary.outcome) add_provenance(json, summary.outcome->provenance);
  // A path in a warning, or a variable, need not be UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

double updates_per_second(const Outcome& outcome, const Case& setup) {
  if (outcome.steps_taken == 0) return 0;
  return grid_points(setup) * static_cast<double>(outcome.steps_taken) / outcome.loop_seconds;
}

}  // namespace vlasotile
