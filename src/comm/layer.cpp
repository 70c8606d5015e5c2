#include "comm/layer.hpp"

#include <algorithm>

namespace vlasotile {

Layer::Layer(const Communicator& ranks, int groups)
    : transfers_(ranks),
      own_group_(ranks.rank() % groups),
      first_rank_(ranks.rank() - own_group_),
      rounds_(scan_rounds(groups, own_group_)) {}

void Layer::add_up(std::span<GroupSum* const> sums) {
  for (const ScanRound& round : rounds_) {
    incoming_.resize(round.message_size(sums, round.source, own_group_));
    if (!incoming_.empty()) start_receive(incoming_, round.source);

    std::size_t outgoing_size = 0;
    for (int target = round.targets.lo; target < round.targets.hi; ++target) {
      outgoing_size += round.message_size(sums, own_group_, target);
    }
    outgoing_.resize(outgoing_size);
    double* next = outgoing_.data();
    for (int target = round.targets.lo; target < round.targets.hi; ++target) {
      double* const first = next;
      for (const GroupSum* sum : sums) {
        if (round.carries(*sum, own_group_, target))
          next = std::ranges::copy(sum->values(), next).out;
      }
      if (next != first) start_send({first, next}, target);
    }
    transfers_.wait();

    std::span<const double> rest = incoming_;
    for (GroupSum* sum : sums) {
      if (!round.carries(*sum, round.source, own_group_)) continue;
      const std::size_t size = sum->size_for(round.other_run);
      sum->join(rest.first(size), round.other_run, round.source < own_group_);
      rest = rest.subspan(size);
    }
  }
  transfers_.wait();
}

}  // namespace vlasotile
