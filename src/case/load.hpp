#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "case/case.hpp"

namespace vlasotile {

/// What the case file needs to know of a variant.
struct VariantPreset {
  std::string name;
  ParallelModes modes;
  /// The defaults of the options that this variant has; the other options are empty.
  VariantOptions options = {};
};

/// The bytes of a case file. Throws InputError.
[[nodiscard]] std::string read_case_file(const std::filesystem::path& file);

/// Checks `text`, applies the KEY=VALUE `overrides` and fills in defaults. `file` names the source
/// in messages. The first of `variants` is the default. Throws InputError.
[[nodiscard]] Case parse_case(const std::string& text, const std::filesystem::path& file,
                              const std::vector<std::string>& overrides,
                              std::span<const VariantPreset> variants);

}  // namespace vlasotile
