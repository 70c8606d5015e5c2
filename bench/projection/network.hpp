#pragma once

#include <simgrid/forward.h>

#include <functional>
#include <simgrid/s4u/Comm.hpp>
#include <span>
#include <vector>

#include "bench/projection/machine.hpp"
#include "bench/projection/workload.hpp"

/// A SimGrid model of the solver's MPI traffic. Except for `build_fat_tree`, everything is called
/// from a rank's actor, which stands for the rank's primary thread.
namespace vlasotile::projection {

/// Returns a host for each node.
[[nodiscard]] std::vector<simgrid::s4u::Host*> build_fat_tree(const Machine& machine);

/// The resolution of SimGrid's clock, in seconds.
inline constexpr double clock_resolution = 1e-9;
[[nodiscard]] double now();
void spend(double seconds);

/// One stage's halo messages. A transfer starts once both ends have posted it, and needs no
/// further call to advance.
class Halo {
 public:
  Halo(const Machine& machine, const RankWork& work, int rank);

  /// Begins a stage, in which nothing is packed yet.
  void post_receives();
  void note_packed(const TileWork& tile, double time);
  void send_packed();
  void send_rest();

  /// Records the messages that have arrived, with the current time.
  void poll();
  /// Returns once a message is ready for `poll`, or else at `deadline`, which may be infinite.
  void await_any(double deadline) const;
  void wait_for_receives();
  /// Whether polls had recorded all of the tile's messages by `time`.
  [[nodiscard]] bool has_pieces(const TileWork& tile, double time) const;

 private:
  struct Outgoing {
    simgrid::s4u::Mailbox* mailbox = nullptr;
    int unpacked_parcels = 0;
    double packed_at = 0;
    bool sent = false;
  };
  struct Incoming {
    simgrid::s4u::Mailbox* mailbox = nullptr;
    /// Null once the arrival is recorded.
    simgrid::s4u::CommPtr transfer;
    double noted_at = 0;
  };

  void send(std::size_t message);

  const Machine& machine_;
  const RankWork& work_;
  std::vector<Outgoing> sends_;
  std::vector<Incoming> receives_;
};

/// Collectives over `size` ranks (a power of two) that lie `stride` apart and include `rank`.
class Collective {
 public:
  Collective(const Machine& machine, int rank, int size, int stride)
      : machine_(machine), rank_(rank), size_(size), stride_(stride) {}

  /// Rabenseifner's algorithm: a reduce-scatter by recursive halving, nearest partner first, and an
  /// allgather that retraces it. It advances only within calls, so `meanwhile` overlaps the first
  /// round alone.
  void allreduce(double bytes, const std::function<void()>& meanwhile = {}) const;
  /// By recursive doubling. `bytes` is per member.
  void allgather(std::span<const double> bytes) const;

 private:
  [[nodiscard]] int place() const { return rank_ / stride_ % size_; }
  /// Exchanges `bytes` with the member whose place is `place() ^ distance`.
  void sendrecv(int distance, double bytes, const std::function<void()>& meanwhile = {}) const;

  const Machine& machine_;
  int rank_;
  int size_;
  int stride_;
};

/// The local field solver's messages along x.
void share_charge(const Machine& machine, const ReductionWork& work, int rank);

}  // namespace vlasotile::projection
