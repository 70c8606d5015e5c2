#include "kernels/scratch.hpp"

#include "kernels/dispatch.hpp"

namespace vlasotile {

std::size_t scratch_bytes(AdvectionKernel kernel, WindowExtent extent) {
  constexpr std::size_t alignment_slack = 16 * cache_line_bytes;
  const std::size_t row_bytes = scratch_stride(extent.columns) * sizeof(double);
  const std::size_t rows = extent.rows;
  if (kernel == AdvectionKernel::unsplit) {
    return (rows + 2) * row_bytes + extent.columns / 2 * unsplit_lane_group_bytes + alignment_slack;
  }

  // Each part may begin and end with a partial vector.
  const std::size_t lanes = extent.columns + 2 * max_lanes * extent.x_parts;
  const std::size_t lane_groups =
      lanes * (kick_lane_group_bytes / 2 + (max_degree + 2) * sizeof(double));
  const std::size_t row_pointers = extent.x_parts * (rows + kick_rows) * sizeof(double*);
  const std::size_t drifts = (rows + max_lanes) * (max_degree + 2) * sizeof(double);
  return kick_rows * row_bytes + lane_groups + row_pointers + drifts + alignment_slack;
}

}  // namespace vlasotile
