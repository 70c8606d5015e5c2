// Preissl et al., "Overlapping communication with computation using OpenMP tasks on the GTS
// magnetic fusion code". MPI calls block, and only the primary thread makes them.
#include <omp.h>

#include <algorithm>

#include "variants/schedules.hpp"

namespace vlasotile::schedules {
namespace {

using Verb = void (Stage::*)(TileId) const;

void run_on(std::span<const TileId> tiles, Stage stage, Verb verb) {
  for (const TileId tile : tiles) (stage.*verb)(tile);
}

template <Verb Work>
void spawn_chunks(Stage stage, std::size_t chunk) {
  const auto submission = stage.timed(Activity::submit);
  const std::size_t tiles = stage.tiles().size();
  for (std::size_t first = 0; first < tiles; first += chunk) {
#pragma omp task
    run_on(stage.tiles().subspan(first, std::min(chunk, tiles - first)), stage, Work);
  }
}

/// The calling thread's even share of the tiles. The primary thread has none, unless it is alone.
std::span<const TileId> share_of_worker(Span& span) {
  const int first_worker = omp_get_num_threads() > 1 ? 1 : 0;
  if (omp_get_thread_num() < first_worker) return {};
  const Interval share = share_of(omp_get_thread_num() - first_worker, span.tile_count(),
                                  omp_get_num_threads() - first_worker);
  return span.first().tiles().subspan(share.lo, share.size());
}

}  // namespace

/// Listings 3 to 5: the primary thread spawns what does not depend on a call, makes the call, and
/// then joins in.
void task_chunked(Span& span) {
  const int chunk = span.options().chunk.value();
#pragma omp parallel num_threads(span.threads())
#pragma omp masked
  for (Stage stage = span.first();; stage = stage.next()) {
    spawn_chunks<&Stage::pack>(stage, chunk);
    spawn_chunks<&Stage::copy_local_pieces>(stage, chunk);
    stage.prepare();
#pragma omp taskwait
    if (!stage.runs()) break;

    spawn_chunks<&Stage::advect_interior>(stage, chunk);
    stage.record_diagnostics();
    stage.exchange();
#pragma omp taskwait
    spawn_chunks<&Stage::advect_border>(stage, chunk);
#pragma omp taskwait
  }
}

/// Listing 6: the primary thread only communicates, and the others share the loops. OpenMP has no
/// subteams, so each takes a fixed share.
void subteam(Span& span) {
#pragma omp parallel num_threads(span.threads())
  for (Stage stage = span.first();; stage = stage.next()) {
    const std::span<const TileId> own = share_of_worker(span);
#pragma omp masked
    stage.prepare();
    run_on(own, stage, &Stage::pack);
    run_on(own, stage, &Stage::copy_local_pieces);
#pragma omp barrier
    if (!stage.runs()) break;

#pragma omp masked
    {
      stage.record_diagnostics();
      stage.exchange();
    }
    run_on(own, stage, &Stage::advect_interior);
#pragma omp barrier
    run_on(own, stage, &Stage::advect_border);
#pragma omp barrier
  }
}

}  // namespace vlasotile::schedules
