#include "comm/communicator.hpp"

#include <cstdlib>
#include <limits>
#include <new>
#include <numeric>
#include <utility>

#include "base/errors.hpp"

namespace vlasotile {
namespace {

template <typename T>
T all_reduce(T value, MPI_Datatype type, MPI_Op operation, MPI_Comm comm) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, type, operation, comm);
  return value;
}

void all_reduce_in_place(std::span<double> values, MPI_Op operation, MPI_Comm comm) {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, operation,
                comm);
}

constexpr int round_trips = 16;

void tell_the_time(MPI_Comm handle, int peer, const std::function<std::int64_t()>& clock) {
  for (int trip = 0; trip < round_trips; ++trip) {
    MPI_Recv(nullptr, 0, MPI_INT64_T, peer, 0, handle, MPI_STATUS_IGNORE);
    const std::int64_t now = clock();
    MPI_Send(&now, 1, MPI_INT64_T, peer, 0, handle);
  }
}

std::int64_t ask_the_root(MPI_Comm handle, const std::function<std::int64_t()>& clock) {
  std::int64_t quickest = std::numeric_limits<std::int64_t>::max();
  std::int64_t offset = 0;
  for (int trip = 0; trip < round_trips; ++trip) {
    std::int64_t root_time = 0;
    const std::int64_t sent = clock();
    MPI_Sendrecv(nullptr, 0, MPI_INT64_T, 0, 0, &root_time, 1, MPI_INT64_T, 0, 0, handle,
                 MPI_STATUS_IGNORE);
    const std::int64_t duration = clock() - sent;
    if (duration >= quickest) continue;
    quickest = duration;
    offset = sent + duration / 2 - root_time;
  }
  return std::abs(offset) <= quickest / 2 + 1 ? 0 : offset;
}

}  // namespace

Communicator::Communicator(MPI_Comm parent) {
  MPI_Comm_dup(parent, &handle_);
  MPI_Comm_set_errhandler(handle_, MPI_ERRORS_ARE_FATAL);
  read_rank_and_size();
}

Communicator::Communicator(Communicator&& other) noexcept
    : handle_(std::exchange(other.handle_, MPI_COMM_NULL)),
      rank_(other.rank_),
      size_(other.size_) {}

Communicator::~Communicator() {
  if (handle_ != MPI_COMM_NULL) MPI_Comm_free(&handle_);
}

void Communicator::read_rank_and_size() {
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
}

Communicator Communicator::split(int group) const {
  Communicator part;
  MPI_Comm_split(handle_, group, rank_, &part.handle_);
  part.read_rank_and_size();
  return part;
}

Communicator Communicator::node() const {
  Communicator part;
  MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part.handle_);
  part.read_rank_and_size();
  return part;
}

void Communicator::barrier() const { MPI_Barrier(handle_); }

void Communicator::sum_in_place(std::span<double> values) const {
  all_reduce_in_place(values, MPI_SUM, handle_);
}

void Communicator::min_in_place(std::span<double> values) const {
  all_reduce_in_place(values, MPI_MIN, handle_);
}

std::uint64_t Communicator::sum(std::uint64_t value) const {
  return all_reduce(value, MPI_UINT64_T, MPI_SUM, handle_);
}

double Communicator::sum(double value) const {
  return all_reduce(value, MPI_DOUBLE, MPI_SUM, handle_);
}

double Communicator::max(double value) const {
  return all_reduce(value, MPI_DOUBLE, MPI_MAX, handle_);
}

double Communicator::min(double value) const {
  return all_reduce(value, MPI_DOUBLE, MPI_MIN, handle_);
}

std::string Communicator::broadcast(std::string text, int root) const {
  int length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, root, handle_);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, root, handle_);
  return text;
}

std::vector<std::string> Communicator::gather(const std::string& text) const {
  const int length = static_cast<int>(text.size());
  std::vector<int> lengths(is_root() ? size_ : 0);
  MPI_Gather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, 0, handle_);

  std::vector<int> starts(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string joined(is_root() ? starts.back() + lengths.back() : 0, '\0');
  MPI_Gatherv(text.data(), length, MPI_CHAR, joined.data(), lengths.data(), starts.data(), MPI_CHAR,
              0, handle_);

  std::vector<std::string> texts;
  texts.reserve(lengths.size());
  for (std::size_t rank = 0; rank < lengths.size(); ++rank) {
    texts.push_back(joined.substr(starts[rank], lengths[rank]));
  }
  return texts;
}

std::vector<int> Communicator::all_gather(std::span<const int> values) const {
  const int count = static_cast<int>(values.size());
  std::vector<int> all(values.size() * size_);
  MPI_Allgather(values.data(), count, MPI_INT, all.data(), count, MPI_INT, handle_);
  return all;
}

void Communicator::run_and_share_errors(const std::function<void()>& work) const {
  constexpr char input_mark = 'I';
  constexpr char run_mark = 'R';
  std::string failure;
  try {
    work();
  } catch (const InputError& error) {
    failure = input_mark + std::string(error.what());
  } catch (const std::bad_alloc&) {
    failure = run_mark + std::string(out_of_memory);
  } catch (const std::exception& error) {
    failure = run_mark + std::string(error.what());
  }

  const int first_failed = all_reduce(failure.empty() ? size_ : rank_, MPI_INT, MPI_MIN, handle_);
  if (first_failed == size_) return;
  failure = broadcast(failure, first_failed);
  if (failure.front() == input_mark) throw InputError(failure.substr(1));
  throw RunError(failure.substr(1));
}

void Communicator::on_root(const std::function<void()>& work) const {
  run_and_share_errors([&] {
    if (is_root()) work();
  });
}

std::int64_t Communicator::clock_offset(const std::function<std::int64_t()>& clock) const {
  // A duplicate keeps these messages apart from the halo's, which use every tag.
  const Communicator own(handle_);
  if (!own.is_root()) return ask_the_root(own.handle(), clock);
  for (int peer = 1; peer < own.size(); ++peer) tell_the_time(own.handle(), peer, clock);
  return 0;
}

}  // namespace vlasotile
