#include "bench/slow_network/due_times.hpp"

#include <iostream>
#include <new>

namespace vlasotile::bench {

DueTimes::DueTimes() {
  int ranks = 0;
  PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  void* memory = nullptr;
  PMPI_Win_allocate_shared(sizeof(Inbox), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window_);
  new (memory) Inbox{};
  for (int rank = 0; rank < ranks; ++rank) {
    MPI_Aint bytes = 0;
    int unit = 0;
    PMPI_Win_shared_query(window_, rank, &bytes, &unit, &memory);
    inboxes_.push_back(static_cast<Inbox*>(memory));
  }
  PMPI_Barrier(MPI_COMM_WORLD);
}

DueTimes::~DueTimes() { PMPI_Win_free(&window_); }

void DueTimes::post(int receiver, int tag, double due) {
  Inbox& inbox = *inboxes_[receiver];
  const std::uint64_t place = inbox.claimed++;
  Notice& notice = inbox.notices[place % capacity];
  notice.sender = rank_;
  notice.tag = tag;
  notice.due = due;
  notice.number = place + 1;
}

std::optional<DueTimes::Due> DueTimes::take(int sender, int tag) {
  const Inbox& inbox = *inboxes_[rank_];
  if (inbox.claimed - read_ > capacity) {
    std::cerr << "error: the slow network has too many messages on their way; use larger tiles, or "
                 "parallel.messages = \"per-rank\"\n";
    PMPI_Abort(MPI_COMM_WORLD, 1);
  }
  for (; inbox.notices[read_ % capacity].number == read_ + 1; ++read_) {
    const Notice& notice = inbox.notices[read_ % capacity];
    by_sender_and_tag_[{notice.sender, notice.tag}].push_back({notice.due, read_ + 1});
  }
  std::deque<Due>& times = by_sender_and_tag_[{sender, tag}];
  if (times.empty()) return std::nullopt;
  const Due due = times.front();
  times.pop_front();
  return due;
}

}  // namespace vlasotile::bench
