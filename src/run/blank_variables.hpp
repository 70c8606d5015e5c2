#pragma once

/// A job script that exports OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK leaves the variable blank if
/// Slurm has no value, and libomp then fails an assertion. Linking blank_variables.cpp into a
/// program removes blank OpenMP variables from its environment, before any runtime reads them.
namespace vlasotile {

[[nodiscard]] bool user_has_set_thread_count();

}  // namespace vlasotile
