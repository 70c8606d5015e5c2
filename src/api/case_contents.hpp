#pragma once

#include "case/case.hpp"
#include "diagnostics/row.hpp"
#include "vlasotile/vlasotile.hpp"

namespace vlasotile {

struct CaseFile::Contents {
  /// The text and the overrides, by which ranks can tell that they hold the same case.
  std::string source;
  Case setup;
  std::vector<std::string> columns;

  [[nodiscard]] static DiagnosticsRow row_of(const CaseFile& case_file, const Diagnostics& values);
};

}  // namespace vlasotile
