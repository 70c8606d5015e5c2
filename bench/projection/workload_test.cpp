// Checks the model's copies of the solver's logic against the solver. Links MPI and not SimGrid.
#include "bench/projection/workload.hpp"

#include <gtest/gtest.h>
#include <mpi.h>

#include <string>
#include <tuple>
#include <vector>

#include "moments/moment_reduction.hpp"
#include "planning/choose_layout.hpp"
#include "variants/table.hpp"

namespace {

std::vector<double> summed_bytes;
std::vector<double> gathered_bytes;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm ranks) {
  summed_bytes.push_back(8.0 * count);
  return PMPI_Allreduce(from, to, count, type, operation, ranks);
}

int MPI_Allgatherv(const void* from, int count, MPI_Datatype from_type, void* to, const int* counts,
                   const int* starts, MPI_Datatype to_type, MPI_Comm ranks) {
  int size = 0;
  MPI_Comm_size(ranks, &size);
  for (int rank = 0; rank < size; ++rank) gathered_bytes.push_back(8.0 * counts[rank]);
  return PMPI_Allgatherv(from, count, from_type, to, counts, starts, to_type, ranks);
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

namespace vlasotile::projection {
namespace {

TEST(Workload, PresetsAreTheSolvers) {
  const auto fields = [](const ParallelModes& modes) {
    return std::tuple(modes.decomposition, modes.ghosts, modes.messages, modes.reduction);
  };
  for (const std::string name :
       {"persistent", "blocking-forloop", "forloop-init", "forloop-last"}) {
    EXPECT_EQ(fields(paper_case({"parallel.variant=" + name}).parallel.modes),
              fields(variant_named(name).presets))
        << name;
  }
}

void expect_real_packets(const std::string& mode, const std::string& method, int every,
                         MomentSet wanted) {
  SCOPED_TRACE(mode + ", " + method);
  const Case setup = paper_case({"space.points=300", "species.electrons.v_points=256",
                                 "parallel.reduction=" + mode, "scheme.method=" + method,
                                 "output.diagnostics_every=" + std::to_string(every)});
  const Communicator ranks = Communicator::world();
  Layout layout = choose_layout(setup, ranks.size(), 1);
  layout.owners = OwnerMap::blocks(layout.tiling, RankGrid{2, ranks.size() / 2});
  const PhaseSpace axes = phase_space_of(setup);
  MomentReduction real(axes, layout, setup.parallel.modes.reduction, ranks);
  summed_bytes.clear();
  gathered_bytes.clear();
  ScaleElection election(axes, std::vector<double>(setup.species.size()));
  real.reduce({}, wanted, election, false);

  const ReductionWork model(setup, layout, ranks.rank());
  EXPECT_EQ(summed_bytes, model.summed_bytes);
  EXPECT_EQ(gathered_bytes, model.groups > 1 ? model.result_bytes : std::vector<double>{});
}

TEST(Workload, PacketsAreThoseThatTheSolverHandsToMpi) {
  for (const char* mode : {"separate", "merged", "columns"}) {
    expect_real_packets(mode, "strang", 0, {.density = true});
    expect_real_packets(mode, "unsplit", 0, {.density = true, .flux = true});
    expect_real_packets(mode, "unsplit", 1, {.density = true, .flux = true, .norms = true});
  }
}

}  // namespace
}  // namespace vlasotile::projection
