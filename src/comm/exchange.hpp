#pragma once

#include <mpi.h>

#include <atomic>
#include <vector>

#include "base/timeline.hpp"
#include "comm/communicator.hpp"
#include "grid/plan.hpp"

namespace vlasotile {

/// The persistent requests that carry out a plan's messages, any number of times. Calls that reach
/// MPI must come from one thread at a time.
class Exchange {
 public:
  /// The buffers hold the plan's messages end to end, and must outlive the exchange.
  Exchange(const Plan& plan, double* send_buffer, double* receive_buffer,
           const Communicator& ranks);
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange();

  [[nodiscard]] double* outgoing(int message) const { return outgoing_[message]; }
  [[nodiscard]] const double* incoming(int message) const { return incoming_[message]; }

  /// Begins a round of the exchange, whose messages go into `log`.
  void post_receives(MessageLog log = {});
  /// Any thread may call this, once for each parcel that it has written.
  void note_packed_parcel(int message);
  [[nodiscard]] bool has_packed_message() const {
    return packed_messages_.load(std::memory_order_relaxed) > sent_count_;
  }
  /// The message must be packed, and not yet sent.
  void send(int message);
  /// Whether a message that was sent has left its buffer.
  [[nodiscard]] bool has_left(int message);
  /// Sends each message whose parcels are all packed, unless it has been sent.
  void send_packed();
  /// Sends, in order, each message not yet sent.
  void send_rest();

  [[nodiscard]] bool is_in_flight() const {
    return awaited_ > 0 || (sent_count_ > 0 && !sends_done_);
  }
  /// Lets MPI make progress, and notes what has arrived. True once everything has.
  bool poll();
  /// Any thread may ask after `post_receives`, and may read a message that has arrived.
  [[nodiscard]] bool has_arrived(int message) const {
    return arrived_[message].load(std::memory_order_acquire);
  }
  void wait_for(int message);
  void wait_for_receives();
  /// Ends this round of the exchange, so that the send buffer may be packed again. Every message
  /// must have been sent.
  void wait_for_sends();

  /// Completes whatever is left of a round; a request is never cancelled. Either all ranks or none
  /// must have posted their receives.
  void finish();

 private:
  void note_arrival(int message);
  void rearm_sends();

  const Plan& plan_;
  MessageLog log_;
  std::vector<double*> outgoing_;
  std::vector<const double*> incoming_;
  std::vector<MPI_Request> sends_;
  std::vector<MPI_Request> receives_;
  std::vector<char> sent_;
  std::vector<std::atomic<int>> unpacked_parcels_;
  std::atomic<int> packed_messages_ = 0;
  std::vector<std::atomic<bool>> arrived_;
  std::vector<int> completed_;
  int awaited_ = 0;
  int sent_count_ = 0;
  bool begun_ = false;
  bool sends_done_ = false;
};

}  // namespace vlasotile
