#pragma once

#include <filesystem>
#include <string>

#include "run/summary.hpp"

namespace vlasotile {

/// Such as "1 rank" or "4 ranks".
[[nodiscard]] std::string counted(int count, std::string_view noun);

/// What a run prints as it starts: the grid, the steps and `solver`.
[[nodiscard]] std::string opening_report(const Case& setup, const std::string& solver,
                                         Step first_step);

/// What a run prints instead if the results in `folder` already reach the requested end.
[[nodiscard]] std::string nothing_to_do_report(const Case& setup, Step step,
                                               const std::filesystem::path& folder);

/// What a run prints as it ends: the table of phases, the speed and where the results are.
[[nodiscard]] std::string closing_report(const Case& setup, const Summary& summary,
                                         const std::filesystem::path& folder);

}  // namespace vlasotile
