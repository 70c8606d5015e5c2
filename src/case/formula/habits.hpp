#pragma once

#include <string>
#include <string_view>

#include "case/formula/formula.hpp"

namespace vlasotile::case_file {

/// What to write in place of each piece of Python, Fortran, MATLAB or C in a formula that could not
/// be parsed, as in "for np.exp write exp". Empty if it has none.
[[nodiscard]] std::string advice_on_habits(std::string_view text, std::string_view variables,
                                           const Definitions& definitions);

}  // namespace vlasotile::case_file
