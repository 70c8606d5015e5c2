#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "api/case_contents.hpp"
#include "base/floating_point_modes.hpp"
#include "case/load.hpp"
#include "diagnostics/row.hpp"
#include "variants/table.hpp"

namespace vlasotile {

CaseFile::CaseFile(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  const DefaultFloatingPoint mode;
  const std::string text = read_case_file(file);
  auto contents = std::make_shared<Contents>();
  contents->source = fmt::format("{}\n{}", text, fmt::join(overrides, "\n"));
  contents->setup = parse_case(text, file, overrides, variant_presets());
  contents->columns = column_names(contents->setup);
  contents_ = std::move(contents);
}

const std::vector<std::string>& CaseFile::columns() const { return contents_->columns; }

DiagnosticsRow CaseFile::Contents::row_of(const CaseFile& case_file, const Diagnostics& values) {
  DiagnosticsRow row(case_file);
  row.values_.reserve(case_file.columns().size());
  row.values_.push_back(static_cast<double>(values.step));
  for_each_value(case_file.contents_->setup, values,
                 [&](double value) { row.values_.push_back(value); });
  return row;
}

double DiagnosticsRow::at(std::string_view column) const {
  const std::vector<std::string>& names = source_.columns();
  const auto found = std::ranges::find(names, column);
  if (found == names.end()) {
    throw std::out_of_range(
        fmt::format("no column is named \"{}\"; there are {}", column, fmt::join(names, ", ")));
  }
  return values_.at(found - names.begin());
}

}  // namespace vlasotile
