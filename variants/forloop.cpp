#include "variants/schedules.hpp"

namespace vlasotile::schedules {

/// Section 6.2: parallel loops, with every thread waiting while the primary one communicates.
void blocking_forloop(Span& span) {
#pragma omp parallel num_threads(span.threads())
  for (Stage stage = span.first();; stage = stage.next()) {
#pragma omp masked
    stage.prepare();
#pragma omp barrier
    if (!stage.runs()) break;

#pragma omp for schedule(dynamic)
    for (const TileId tile : stage.tiles()) {
      stage.pack(tile);
      stage.copy_local_pieces(tile);
    }
#pragma omp masked
    {
      stage.record_diagnostics();
      stage.exchange();
    }
#pragma omp barrier

#pragma omp for schedule(dynamic)
    for (const TileId tile : stage.tiles()) stage.advect(tile);
  }
}

/// Section 4.2: the primary thread communicates while the others pack, and later while they advect
/// interiors. The dynamic schedule lets it join each loop late.
void forloop(Span& span) {
#pragma omp parallel num_threads(span.threads())
  for (Stage stage = span.first();; stage = stage.next()) {
#pragma omp masked
    stage.prepare();
#pragma omp for schedule(dynamic)
    for (const TileId tile : stage.tiles()) stage.pack(tile);
    if (!stage.runs()) break;

#pragma omp for schedule(dynamic)
    for (const TileId tile : stage.tiles()) stage.copy_local_pieces(tile);

#pragma omp masked
    {
      stage.record_diagnostics();
      stage.exchange();
    }
#pragma omp for schedule(dynamic)
    for (const TileId tile : stage.tiles()) stage.advect_interior(tile);

#pragma omp for schedule(dynamic)
    for (const TileId tile : stage.tiles()) stage.advect_border(tile);
  }
}

}  // namespace vlasotile::schedules
