// Checks the model's copies of the solver's logic against the solver. Links MPI and not SimGrid.
#include "bench/projection/workload.hpp"

#include <gtest/gtest.h>
#include <mpi.h>

#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "kernels/dispatch.hpp"
#include "solver/tiled_solver.hpp"
#include "variants/table.hpp"

namespace {

/// The bytes of each call, and the peer of a message.
struct Calls {
  std::vector<double> summed;
  std::vector<double> gathered;
  std::vector<std::pair<int, double>> sent;
  std::vector<std::pair<int, double>> received;
};
Calls calls;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm ranks) {
  calls.summed.push_back(8.0 * count);
  return PMPI_Allreduce(from, to, count, type, operation, ranks);
}

int MPI_Iallreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op operation,
                   MPI_Comm ranks, MPI_Request* request) {
  calls.summed.push_back(8.0 * count);
  return PMPI_Iallreduce(from, to, count, type, operation, ranks, request);
}

int MPI_Allgatherv(const void* from, int count, MPI_Datatype from_type, void* to, const int* counts,
                   const int* starts, MPI_Datatype to_type, MPI_Comm ranks) {
  int size = 0;
  MPI_Comm_size(ranks, &size);
  for (int rank = 0; rank < size; ++rank) calls.gathered.push_back(8.0 * counts[rank]);
  return PMPI_Allgatherv(from, count, from_type, to, counts, starts, to_type, ranks);
}

int MPI_Isend(const void* from, int count, MPI_Datatype type, int peer, int tag, MPI_Comm ranks,
              MPI_Request* request) {
  calls.sent.emplace_back(peer, 8.0 * count);
  return PMPI_Isend(from, count, type, peer, tag, ranks, request);
}

int MPI_Irecv(void* to, int count, MPI_Datatype type, int peer, int tag, MPI_Comm ranks,
              MPI_Request* request) {
  calls.received.emplace_back(peer, 8.0 * count);
  return PMPI_Irecv(to, count, type, peer, tag, ranks, request);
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

Calls modelled_calls(const ReductionWork& model) {
  Calls expected{model.summed_bytes, model.result_bytes, {}, {}};
  const auto add = [](auto& messages, const Transfer& one) {
    messages.emplace_back(one.peer, one.bytes);
  };
  for (const Transfer& send : model.charge_sends) add(expected.sent, send);
  for (const Transfer& receive : model.charge_receives) add(expected.received, receive);
  for (const ScanWork& round : model.scan) {
    for (const Transfer& send : round.sends) add(expected.sent, send);
    add(expected.received, round.receive);
  }
  return expected;
}

void expect_real_packets(std::vector<std::string> overrides) {
  SCOPED_TRACE(testing::PrintToString(overrides));
  overrides.insert(overrides.end(), {"space.points=300", "species.electrons.v_points=128",
                                     "parallel.decomposition=strips"});
  const Case setup = paper_case(overrides);
  const Communicator ranks = Communicator::world();
  TiledSolver solver(setup, ranks, variant_named("persistent").schedule,
                     kernels_for(Simd::baseline));
  ASSERT_EQ(solver.layout().owners.grid().value().along_v, 2);
  Calls real;
  solver.timeline().observe([&](const TraceEvent& event, bool ends) {
    if (event.stage != 2 || ends) return;
    if (event.activity == Activity::merge_sums) calls = {};
    if (event.activity == Activity::solve_field) real = calls;
  });
  solver.advance_to(4, [](Step, const Diagnostics*) {});

  const Calls expected = modelled_calls({setup, solver.layout(), ranks.rank(), 1});
  EXPECT_EQ(real.summed, expected.summed);
  EXPECT_EQ(real.gathered, expected.gathered);
  EXPECT_EQ(real.sent, expected.sent);
  EXPECT_EQ(real.received, expected.received);
}

TEST(Workload, PacketsAreThoseThatTheSolverHandsToMpi) {
  for (const std::string solver : {"field.solver=spectral", "field.solver=local"}) {
    for (const std::string mode : {"separate", "merged", "columns"}) {
      const std::string reduction = "parallel.reduction=" + mode;
      expect_real_packets({solver, reduction});
      expect_real_packets({solver, reduction, "output.diagnostics_every=0"});
      expect_real_packets(
          {solver, reduction, "output.diagnostics_every=0", "scheme.method=strang"});
      expect_real_packets(
          {solver, reduction, "scheme.method=strang", "field.external=0.1*sin(k*x)"});
    }
  }
}

}  // namespace
}  // namespace vlasotile::projection
