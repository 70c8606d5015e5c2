#include "diagnostics/row.hpp"

#include <array>
#include <string_view>

namespace vlasotile {
namespace {

template <typename Record>
struct Column {
  std::string_view name;
  double Record::* value;
};

constexpr auto run_columns = std::to_array<Column<Diagnostics>>({
    {"time", &Diagnostics::time},
    {"field_energy", &Diagnostics::field_energy},
    {"kinetic_energy", &Diagnostics::kinetic_energy},
    {"total_energy", &Diagnostics::total_energy},
    {"external_work", &Diagnostics::external_work},
    {"momentum", &Diagnostics::momentum},
    {"max_field", &Diagnostics::max_field},
});

// The names of these follow "mode_<m>" and the species' name.
constexpr auto mode_columns = std::to_array<Column<Mode>>({
    {"", &Mode::amplitude},
    {"_phase", &Mode::phase},
});
constexpr auto species_columns = std::to_array<Column<SpeciesDiagnostics>>({
    {"_number", &SpeciesDiagnostics::number},
    {"_momentum", &SpeciesDiagnostics::momentum},
    {"_kinetic_energy", &SpeciesDiagnostics::kinetic_energy},
    {"_l1", &SpeciesDiagnostics::l1},
    {"_l2", &SpeciesDiagnostics::l2},
    {"_min", &SpeciesDiagnostics::min},
});

}  // namespace

std::vector<std::string> column_names(const Case& setup) {
  std::vector<std::string> names{"step"};
  const auto add = [&](const std::string& prefix, const auto& columns) {
    for (const auto& column : columns) names.push_back(prefix + std::string(column.name));
  };
  add("", run_columns);
  for (int m = 1; m <= setup.output.modes; ++m) add("mode_" + std::to_string(m), mode_columns);
  for (const Species& species : setup.species) {
    add(species.name, species_columns);
    if (setup.output.entropy) names.push_back(species.name + "_entropy");
  }
  return names;
}

void for_each_value(const Diagnostics& row, const std::function<void(double)>& visit) {
  const auto visit_all = [&](const auto& record, const auto& columns) {
    for (const auto& column : columns) visit(record.*column.value);
  };
  visit_all(row, run_columns);
  for (const Mode& mode : row.modes) visit_all(mode, mode_columns);
  for (const SpeciesDiagnostics& species : row.species) {
    visit_all(species, species_columns);
    if (species.entropy) visit(*species.entropy);
  }
}

bool is_optional_column(std::string_view name) {
  if (!name.starts_with("mode_")) return name.ends_with("_entropy");
  const std::size_t end = name.find_first_not_of("0123456789", std::size("mode_") - 1);
  return end == std::string_view::npos || name.substr(end) == "_phase";
}

}  // namespace vlasotile
