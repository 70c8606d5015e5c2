// Intercepts the MPI calls of a time step through the profiling interface. Preloading this library
// slows the network of any program that uses only these calls; docs/emulation.md has its settings.
#include <algorithm>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "bench/slow_network/network.hpp"

namespace {

std::optional<vlasotile::bench::Network> network;

double bytes_of(int count, MPI_Datatype type) {
  int size = 0;
  PMPI_Type_size(type, &size);
  return 1.0 * count * size;
}

bool is_held(MPI_Request request) { return network->holds(request); }

/// A test that finds a request held must still move the real messages.
int nothing_completed(int* flag) {
  PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, flag, MPI_STATUS_IGNORE);
  *flag = 0;
  return MPI_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names.

int MPI_Init_thread(int* argc, char*** argv, int wanted, int* provided) {
  const int status =
      PMPI_Init_thread(argc, argv, std::min<int>(wanted, MPI_THREAD_SERIALIZED), provided);
  network.emplace();
  return status;
}

int MPI_Init(int* argc, char*** argv) {
  int provided = 0;
  return MPI_Init_thread(argc, argv, MPI_THREAD_SINGLE, &provided);
}

int MPI_Finalize() {
  network.reset();
  return PMPI_Finalize();
}

int MPI_Send_init(const void* buffer, int count, MPI_Datatype type, int peer, int tag,
                  MPI_Comm ranks, MPI_Request* request) {
  const int status = PMPI_Send_init(buffer, count, type, peer, tag, ranks, request);
  network->add_persistent(*request, {true, bytes_of(count, type), peer, tag}, ranks);
  return status;
}

int MPI_Recv_init(void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm ranks,
                  MPI_Request* request) {
  const int status = PMPI_Recv_init(buffer, count, type, peer, tag, ranks, request);
  network->add_persistent(*request, {false, bytes_of(count, type), peer, tag}, ranks);
  return status;
}

int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm ranks,
              MPI_Request* request) {
  const int status = PMPI_Isend(buffer, count, type, peer, tag, ranks, request);
  network->start_once(*request, {true, bytes_of(count, type), peer, tag}, ranks);
  return status;
}

int MPI_Irecv(void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm ranks,
              MPI_Request* request) {
  const int status = PMPI_Irecv(buffer, count, type, peer, tag, ranks, request);
  network->start_once(*request, {false, bytes_of(count, type), peer, tag}, ranks);
  return status;
}

int MPI_Request_free(MPI_Request* request) {
  network->forget(*request);
  return PMPI_Request_free(request);
}

int MPI_Start(MPI_Request* request) {
  network->start(*request);
  return PMPI_Start(request);
}

int MPI_Startall(int count, MPI_Request* requests) {
  for (MPI_Request request : std::span(requests, count)) network->start(request);
  return PMPI_Startall(count, requests);
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  network->wait_while_held(*request);
  return PMPI_Wait(request, status);
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  for (MPI_Request request : std::span(requests, count)) network->wait_while_held(request);
  return PMPI_Waitall(count, requests, statuses);
}

int MPI_Test(MPI_Request* request, int* done, MPI_Status* status) {
  return is_held(*request) ? nothing_completed(done) : PMPI_Test(request, done, status);
}

int MPI_Testall(int count, MPI_Request* requests, int* done, MPI_Status* statuses) {
  if (std::any_of(requests, requests + count, is_held)) return nothing_completed(done);
  return PMPI_Testall(count, requests, done, statuses);
}

int MPI_Testsome(int count, MPI_Request* requests, int* completed, int* indices,
                 MPI_Status* statuses) {
  std::vector<MPI_Request> released(requests, requests + count);
  std::ranges::replace_if(released, is_held, MPI_REQUEST_NULL);
  const bool holds_some = !std::equal(released.begin(), released.end(), requests);
  const int status = PMPI_Testsome(count, released.data(), completed, indices, statuses);
  if (*completed == MPI_UNDEFINED) return holds_some ? nothing_completed(completed) : status;
  for (const int index : std::span(indices, *completed)) requests[index] = released[index];
  return status;
}

int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm ranks) {
  const int status = PMPI_Allreduce(from, to, count, type, operation, ranks);
  network->finish_collective(bytes_of(count, type), ranks);
  return status;
}

int MPI_Iallreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op operation,
                   MPI_Comm ranks, MPI_Request* request) {
  const int status = PMPI_Iallreduce(from, to, count, type, operation, ranks, request);
  network->start_collective(*request, bytes_of(count, type), ranks);
  return status;
}

int MPI_Allgatherv(const void* from, int count, MPI_Datatype from_type, void* to, const int* counts,
                   const int* starts, MPI_Datatype type, MPI_Comm ranks) {
  const int status = PMPI_Allgatherv(from, count, from_type, to, counts, starts, type, ranks);
  int size = 0;
  PMPI_Comm_size(ranks, &size);
  // Each round doubles what a rank has, so none carries more than half.
  network->finish_collective(bytes_of(std::reduce(counts, counts + size), type) / 2, ranks);
  return status;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
