#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "diagnostics/row.hpp"

namespace vlasotile {

/// The header of diagnostics.csv. The first is "step".
[[nodiscard]] std::vector<std::string> column_names(const Case& setup);
/// Visits the values of a row in the order of the header, except for the step.
void for_each_value(const Diagnostics& row, const std::function<void(double)>& visit);

/// Whether `output.modes` or `output.entropy` adds a column of this name.
[[nodiscard]] bool is_optional_column(std::string_view name);

}  // namespace vlasotile
