#pragma once

/// A job script that exports OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK leaves it blank where Slurm has
/// not set that, and libomp then fails an assertion. Linking this into a program removes the OpenMP
/// variables that are blank from its environment, before any runtime reads them.
namespace vlasotile {

[[nodiscard]] bool user_has_set_thread_count();

}  // namespace vlasotile
