#pragma once

#include <mpi.h>

#include <map>
#include <optional>

#include "bench/slow_network/due_times.hpp"

namespace vlasotile::bench {

/// Decides when each request would complete on a slow network, and holds it until then. The real
/// message travels at once; a notice tells the receiver when it is due, on the clock that the
/// ranks of one machine share. So this models ideal progress in the background.
///
/// A rank's messages leave one after another at the bandwidth, and arrive a latency later. A
/// collective costs latency + bytes/bandwidth for each of its ceil(log2 ranks) rounds.
///
/// A message may also cost the threads that call MPI time: to start either end of it, and to take
/// it in. A rank takes messages in in the order of their sends, so the first wait for a late one
/// pays for all before it, as under an MPI without progress in the background.
///
/// MPI must be called by one thread at a time.
class Network {
 public:
  /// Collective. Reads the settings from the environment, and aborts on a bad one.
  Network();

  struct Envelope {
    bool is_send = false;
    double bytes = 0;
    int peer = 0;
    int tag = 0;
  };

  void add_persistent(MPI_Request request, Envelope envelope, MPI_Comm ranks);
  void forget(MPI_Request request) { persistent_.erase(request); }
  /// Call just before the request is started.
  void start(MPI_Request request);
  /// Call just after a message without a persistent request is started. The solver uses those only
  /// for sums along x and for output, so they count as collectives, and not as halo.
  void start_once(MPI_Request request, Envelope envelope, MPI_Comm ranks);
  /// Call just after a nonblocking collective is started.
  void start_collective(MPI_Request request, double bytes, MPI_Comm ranks);
  /// Call just after a blocking collective; waits for its modelled time.
  void finish_collective(double bytes, MPI_Comm ranks);

  [[nodiscard]] bool holds(MPI_Request request);
  void wait_while_held(MPI_Request request);

 private:
  struct Hold {
    Envelope envelope;
    /// Empty until the message's notice is in.
    std::optional<DueTimes::Due> due;
    /// For a collective: the allreduce of `due` over the ranks. `due` is valid once it completes.
    MPI_Request agreement = MPI_REQUEST_NULL;
  };

  void start(MPI_Request request, const Envelope& envelope);
  [[nodiscard]] double collective_seconds(double bytes, MPI_Comm ranks) const;

  /// The settings are in real seconds, which a slowed clock stretches.
  double slowdown_ = 1;
  double latency_ = 0;
  double bandwidth_ = 0;
  double seconds_per_call_ = 0;
  double seconds_per_receive_ = 0;
  bool delays_collectives_ = false;
  std::optional<DueTimes> due_times_;
  double link_free_at_ = 0;
  std::uint64_t messages_taken_in_ = 0;
  /// Peers are ranks of the world.
  std::map<MPI_Request, Envelope> persistent_;
  std::map<MPI_Request, Hold> holds_;
};

}  // namespace vlasotile::bench
