#include "comm/transfers.hpp"

namespace vlasotile {

void Transfers::start_send(std::span<const double> values, int to) {
  MPI_Isend(values.data(), static_cast<int>(values.size()), MPI_DOUBLE, to, 0, ranks_.handle(),
            &requests_.emplace_back());
}

void Transfers::start_receive(std::span<double> values, int from) {
  MPI_Irecv(values.data(), static_cast<int>(values.size()), MPI_DOUBLE, from, 0, ranks_.handle(),
            &requests_.emplace_back());
}

void Transfers::wait() {
  if (requests_.empty()) return;
  MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  requests_.clear();
}

}  // namespace vlasotile
