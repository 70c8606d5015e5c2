#include "comm/exchange.hpp"

#include <limits>

#include "base/errors.hpp"

namespace vlasotile {
namespace {

void require_within_mpi_limits(const std::vector<Message>& messages) {
  const int* largest_tag = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&largest_tag), &found);
  for (const Message& message : messages) {
    if (message.values > std::numeric_limits<int>::max()) {
      throw InputError(
          "a halo message would hold more values than MPI can count; set parallel.messages = "
          "\"per-piece\", or use more ranks");
    }
    if (found != 0 && message.tag > *largest_tag) {
      throw InputError(
          "two ranks would exchange more messages than this MPI has tags; set parallel.messages = "
          "\"per-rank\", or use larger tiles");
    }
  }
}

int count_of(const std::vector<MPI_Request>& requests) { return static_cast<int>(requests.size()); }

MessageEvent event_of(const Message& message, bool is_send) {
  return {is_send, message.peer, message.tag, message.values * std::int64_t{sizeof(double)}};
}

}  // namespace

Exchange::Exchange(const Plan& plan, double* send_buffer, double* receive_buffer,
                   const Communicator& ranks)
    : plan_(plan),
      sent_(plan.sends.size()),
      unpacked_parcels_(plan.sends.size()),
      arrived_(plan.receives.size()),
      completed_(plan.receives.size()) {
  require_within_mpi_limits(plan.sends);
  require_within_mpi_limits(plan.receives);
  // Successive stages reuse the tags. MPI matches in order, which keeps their messages apart.
  for (const Message& message : plan.sends) {
    outgoing_.push_back(send_buffer);
    MPI_Send_init(send_buffer, static_cast<int>(message.values), MPI_DOUBLE, message.peer,
                  message.tag, ranks.handle(), &sends_.emplace_back());
    send_buffer += message.values;
  }
  for (const Message& message : plan.receives) {
    incoming_.push_back(receive_buffer);
    MPI_Recv_init(receive_buffer, static_cast<int>(message.values), MPI_DOUBLE, message.peer,
                  message.tag, ranks.handle(), &receives_.emplace_back());
    receive_buffer += message.values;
  }
  rearm_sends();
}

Exchange::~Exchange() {
  for (MPI_Request& request : sends_) MPI_Request_free(&request);
  for (MPI_Request& request : receives_) MPI_Request_free(&request);
}

void Exchange::post_receives(MessageLog log) {
  log_ = log;
  for (std::atomic<bool>& arrived : arrived_) arrived.store(false, std::memory_order_relaxed);
  awaited_ = count_of(receives_);
  begun_ = true;
  if (!receives_.empty()) MPI_Startall(count_of(receives_), receives_.data());
}

void Exchange::send(int message) {
  log_.note(event_of(plan_.sends[message], true));
  MPI_Start(&sends_[message]);
  sent_[message] = 1;
  ++sent_count_;
}

bool Exchange::has_left(int message) {
  int done = 0;
  MPI_Test(&sends_[message], &done, MPI_STATUS_IGNORE);
  return done != 0;
}

void Exchange::note_packed_parcel(int message) {
  if (unpacked_parcels_[message].fetch_sub(1, std::memory_order_acq_rel) == 1) {
    packed_messages_.fetch_add(1, std::memory_order_relaxed);
  }
}

void Exchange::send_packed() {
  for (int message = 0; message < count_of(sends_); ++message) {
    if (sent_[message] == 0 && unpacked_parcels_[message].load(std::memory_order_acquire) == 0) {
      send(message);
    }
  }
}

void Exchange::send_rest() {
  for (int message = 0; sent_count_ < count_of(sends_); ++message) {
    if (sent_[message] == 0) send(message);
  }
}

void Exchange::note_arrival(int message) {
  log_.note(event_of(plan_.receives[message], false));
  arrived_[message].store(true, std::memory_order_release);
  --awaited_;
}

bool Exchange::poll() {
  if (awaited_ > 0) {
    int count = 0;
    MPI_Testsome(count_of(receives_), receives_.data(), &count, completed_.data(),
                 MPI_STATUSES_IGNORE);
    for (int index = 0; index < count; ++index) note_arrival(completed_[index]);
  } else if (begun_ && !sends_done_ && !sends_.empty()) {
    // Over some transports a peer's receive advances only while its sender calls MPI.
    int done = 0;
    MPI_Testall(count_of(sends_), sends_.data(), &done, MPI_STATUSES_IGNORE);
    sends_done_ = done != 0 && sent_count_ == count_of(sends_);
  }
  return awaited_ == 0;
}

void Exchange::wait_for(int message) {
  if (has_arrived(message)) return;
  MPI_Wait(&receives_[message], MPI_STATUS_IGNORE);
  note_arrival(message);
}

void Exchange::wait_for_receives() {
  if (awaited_ == 0) return;
  MPI_Waitall(count_of(receives_), receives_.data(), MPI_STATUSES_IGNORE);
  for (int message = 0; message < count_of(receives_); ++message) {
    if (!has_arrived(message)) note_arrival(message);
  }
}

void Exchange::wait_for_sends() {
  if (!sends_.empty()) MPI_Waitall(count_of(sends_), sends_.data(), MPI_STATUSES_IGNORE);
  rearm_sends();
  begun_ = false;
}

void Exchange::rearm_sends() {
  for (int message = 0; message < count_of(sends_); ++message) {
    sent_[message] = 0;
    unpacked_parcels_[message].store(static_cast<int>(plan_.sends[message].parcels.size()),
                                     std::memory_order_relaxed);
  }
  packed_messages_.store(0, std::memory_order_relaxed);
  sent_count_ = 0;
  sends_done_ = false;
}

void Exchange::finish() {
  if (begun_) send_rest();
  wait_for_receives();
  wait_for_sends();
}

}  // namespace vlasotile
