#pragma once

#include "solver/span.hpp"

// A variant that exchanges a stage ahead must first exchange for the span's first stage. Every
// thread calls one of these, and the primary thread makes the MPI calls, with no barrier after
// them.

namespace vlasotile::schedules {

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
