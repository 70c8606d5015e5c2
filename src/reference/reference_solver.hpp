#pragma once

#include <memory>

#include "case/case.hpp"
#include "stepper/stepper.hpp"

namespace vlasotile {

/// The serial, whole-array solver against which the tiled solver is checked; they share no
/// numerical code. It makes no MPI call and keeps a copy of `setup`. Throws InputError if the
/// initial f or the external field at the start is not finite.
[[nodiscard]] std::unique_ptr<Stepper> make_reference_solver(const Case& setup,
                                                             const InitialCondition& initial = {});

}  // namespace vlasotile
