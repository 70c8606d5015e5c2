#pragma once

#include "bench/projection/machine.hpp"
#include "case/case.hpp"

namespace vlasotile::projection {

/// The `tile_seconds` with which forloop-last on 16 nodes of `machine` takes the published 10.73 s.
[[nodiscard]] double paper_tile_seconds(Machine machine);

/// Every figure of the report is given twice, since the cost of a call to MPI is the least certain
/// input, and the one that matters most.
struct MachinePair {
  Machine given;
  Machine slow_calls;
};

// Each prints Markdown tables, a row at a time. All but `print_one` choose their own node counts.

void print_one(const Case& setup, const Machine& machine, int steps);
void print_published(const MachinePair& machines, int steps);
/// From forloop-last to persistent, one option at a time.
void print_options(const MachinePair& machines, int steps);
void print_scaling(const MachinePair& machines, int steps);

}  // namespace vlasotile::projection
