#include "cli/listings.hpp"

#include <fmt/format.h>

#include "base/choices.hpp"
#include "io/hdf5.hpp"
#include "kernels/dispatch.hpp"
#include "run/summary.hpp"
#include "variants/requirements.hpp"
#include "variants/task_probes.hpp"

namespace vlasotile {

std::string variant_listing() {
  std::string text;
  for (const Variant& variant : variants()) {
    text += fmt::format("{:<18} {}\n", variant.name, variant.summary);
  }
  return text;
}

std::string build_listing() {
  std::string levels;
  for (const Simd level : available_simd_levels()) {
    levels += fmt::format("{}{}", levels.empty() ? "" : ", ", name_of(level));
  }
  const RuntimeSupport support = runtime_support();
  const std::string priorities = support.max_task_priority > 0 && runtime_honours_priorities()
                                     ? fmt::format("up to {}", support.max_task_priority)
                                     : "none";
  return fmt::format(
      "vlasotile        {}\n"
      "compiler         {}\n"
      "flags            {}\n"
      "SIMD levels      {}\n"
      "MPI              {}, {}\n"
      "OpenMP           {}, {} threads\n"
      "task priorities  {}\n"
      "HDF5             {}, parallel\n",
      version(), VLASOTILE_COMPILER, VLASOTILE_FLAGS, levels, mpi_library_version(),
      name_of(support.thread_level), openmp_runtime_name(), support.threads, priorities,
      hdf5::version());
}

}  // namespace vlasotile
