#pragma once

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace vlasotile::bench {

/// Tells the receiver of each message when it is due, through shared memory. Sent by MPI, many such
/// notices would wait for the sender's next MPI call, and so add a delay.
class DueTimes {
 public:
  /// Collective over the world, whose ranks must share a machine.
  DueTimes();
  DueTimes(const DueTimes&) = delete;
  DueTimes& operator=(const DueTimes&) = delete;
  ~DueTimes();

  void post(int receiver, int tag, double due);
  struct Due {
    double time = 0;
    /// Among all messages to this rank, in the order of their sends and from 1.
    std::uint64_t number = 0;
  };
  /// Of the next message from `sender` with `tag`, if it has been posted.
  [[nodiscard]] std::optional<Due> take(int sender, int tag);

 private:
  /// Far more than the messages of the two stages that can be on their way.
  static constexpr std::uint64_t capacity = 1 << 17;

  struct Notice {
    /// The notice's sequence number in its inbox, plus 1. Written last, to mark it complete.
    std::atomic<std::uint64_t> number;
    int sender;
    int tag;
    double due;
  };
  struct Inbox {
    std::atomic<std::uint64_t> claimed;
    Notice notices[capacity];
  };

  int rank_ = 0;
  MPI_Win window_ = MPI_WIN_NULL;
  std::vector<Inbox*> inboxes_;
  std::uint64_t read_ = 0;
  std::map<std::pair<int, int>, std::deque<Due>> by_sender_and_tag_;
};

}  // namespace vlasotile::bench
