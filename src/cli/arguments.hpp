#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "run/run.hpp"

namespace vlasotile {

enum class Action : std::uint8_t {
  run,
  dry_run,
  print_case,
  self_test,
  list_variants,
  info,
  version,
  help
};

struct Arguments {
  Action action = Action::run;
  std::filesystem::path case_file;
  std::vector<std::string> overrides;
  RunSettings run;
  bool quiet = false;
  bool json_progress = false;
  /// --ranks: the number of ranks that a dry run plans for.
  std::optional<int> ranks;
  bool json = false;
  std::string help;
};

/// Throws InputError.
[[nodiscard]] Arguments parse_arguments(int argc, const char* const* argv);

}  // namespace vlasotile
