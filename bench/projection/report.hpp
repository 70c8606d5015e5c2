#pragma once

#include "bench/projection/machine.hpp"
#include "case/case.hpp"

namespace vlasotile::projection {

/// The `tile_seconds` with which forloop-last on 16 nodes of `machine` takes the published 10.73 s.
[[nodiscard]] double paper_tile_seconds(Machine machine);

// Each prints Markdown tables, a row at a time. All but `print_one` choose their own node counts.

void print_one(const Case& setup, const Machine& machine, int steps);
void print_published(const Machine& machine, int steps);
/// From forloop-last to persistent, one option at a time.
void print_options(const Machine& machine, int steps);
void print_scaling(const Machine& machine, int steps);

}  // namespace vlasotile::projection
