#pragma once

#include "solver/span.hpp"

/// Each schedule holds only the order of the verbs and the OpenMP directives. docs/variants.md
/// describes them. Unless a file names another paper, section numbers refer to Richard, Latu and
/// Bigot, "Using OpenMP tasks for a 2D Vlasov-Poisson application".
namespace vlasotile::schedules {

/// A dummy address for an OpenMP `depend` clause. Nothing is stored there.
using Token = char*;

/// Task priorities: first what calls MPI, then the work that a variant wants done early.
inline constexpr int mpi_priority = 2;
inline constexpr int urgent_priority = 1;
/// The priority of a send in `task-detach`. Up to three tasks lead to a send: a receive, an
/// advection and a packing.
inline constexpr int distance_priority = 4;

/// Every thread calls this last in a parallel region whose tasks have priorities. libomp's implicit
/// barrier may let the next region start while a thread that ran such a task still frees the table
/// of dependences, which is then freed twice. After this barrier, that thread must arrive again.
inline void end_region_with_priorities() {
#pragma omp barrier
}

void persistent(Span& span);
void blocking_forloop(Span& span);
void forloop(Span& span);
void task_init(Span& span);
void task_interleaved(Span& span);
void task_taskloop(Span& span);
void task_ordered(Span& span);
void task_funneled(Span& span);
void task_last(Span& span);
void task_chunked(Span& span);
void subteam(Span& span);
void task_sentinel(Span& span);
void bsp(Span& span);
void enclave_native(Span& span);
void enclave_hold_back(Span& span);
void enclave_backfill(Span& span);
void task_detach(Span& span);

// A variant that exchanges a stage ahead must first exchange for the span's first stage. Every
// thread calls one of these, and the primary thread makes the MPI calls, with no barrier after
// them.

inline void send_first_stage(Span& span) {
#pragma omp for schedule(static)
  for (const TileId tile : span.first().tiles()) span.first().pack(tile);
#pragma omp masked
  {
    span.first().post_receives();
    span.first().send_all();
  }
}

inline void exchange_first_stage(Span& span) {
  send_first_stage(span);
#pragma omp masked
  {
    span.first().wait_for_receives();
    span.first().wait_for_sends();
  }
}

}  // namespace vlasotile::schedules
