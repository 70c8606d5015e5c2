#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "case/load.hpp"

namespace vlasotile::sample {

/// Tests of error messages rely on this text's line numbers.
inline const std::string landau = R"toml([constants]
k = 0.5
alpha = 0.001
[space]
range = [0, "2*pi/k"]
points = 64
[species.electrons]
v_range = [-6, 6]
v_points = 256
initial = "(1 + alpha*cos(k*x)) * exp(-v^2/2) / sqrt(2*pi)"
[time]
dt = 0.1
end = 40
)toml";

inline const std::string ions = R"toml([species.Ions]
charge = 1
mass = 100
v_range = ["-8*sqrt(0.001)", "8*sqrt(0.001)"]
v_points = 127
initial = "maxwellian(v, 0, sqrt(0.001))"
)toml";

inline Case parse(const std::string& text, const std::vector<std::string>& overrides = {}) {
  const std::vector<VariantPreset> variants{
      {"persistent", {}},
      {"task-last",
       {Decomposition::strips, Ghosts::copy, Messages::per_piece, Reduction::separate}}};
  return parse_case(text, "landau.toml", overrides, variants);
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

}  // namespace vlasotile::sample
