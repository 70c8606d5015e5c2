#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace vlasotile {

/// A private duplicate of an MPI communicator, on which an MPI error aborts the job. Every
/// call except the accessors is collective.
class Communicator {
 public:
  explicit Communicator(MPI_Comm parent);
  [[nodiscard]] static Communicator world() { return Communicator(MPI_COMM_WORLD); }
  [[nodiscard]] static Communicator self() { return Communicator(MPI_COMM_SELF); }
  Communicator(Communicator&& other) noexcept;
  Communicator& operator=(Communicator&&) = delete;
  ~Communicator();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  [[nodiscard]] MPI_Comm handle() const { return handle_; }

  /// The ranks that pass the same `group`, in their present order.
  [[nodiscard]] Communicator split(int group) const;
  /// The ranks that share this rank's memory.
  [[nodiscard]] Communicator node() const;

  void barrier() const;
  void sum_in_place(std::span<double> values) const;
  void min_in_place(std::span<double> values) const;
  /// Sums modulo 2^64.
  [[nodiscard]] std::uint64_t sum(std::uint64_t value) const;
  [[nodiscard]] double sum(double value) const;
  [[nodiscard]] double max(double value) const;
  [[nodiscard]] double min(double value) const;
  [[nodiscard]] std::string broadcast(std::string text, int root = 0) const;
  /// Every rank's text, in rank order, on the root; empty elsewhere.
  [[nodiscard]] std::vector<std::string> gather(const std::string& text) const;
  /// The same for values that can be copied as bytes.
  template <typename Value>
  [[nodiscard]] std::vector<std::vector<Value>> gather(std::span<const Value> values) const {
    static_assert(std::is_trivially_copyable_v<Value>);
    const std::span bytes(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    std::vector<std::vector<Value>> of_ranks;
    for (const std::string& text : gather(std::string(bytes.begin(), bytes.end()))) {
      std::vector<Value>& own = of_ranks.emplace_back(text.size() / sizeof(Value));
      text.copy(reinterpret_cast<char*>(own.data()), text.size());
    }
    return of_ranks;
  }
  /// Every rank's values, end to end in rank order. All ranks pass the same number of values.
  [[nodiscard]] std::vector<int> all_gather(std::span<const int> values) const;
  /// How far this rank's `clock` is ahead of the root's, from the quickest of several
  /// round trips, and so to within half of that trip. An offset too small to tell from zero is
  /// zero, as it truly is between ranks that share a clock.
  [[nodiscard]] std::int64_t clock_offset(const std::function<std::int64_t()>& clock) const;

  /// Runs `work` on every rank. If it throws anywhere, every rank throws the error of the lowest
  /// such rank: an InputError as it is, anything else as a RunError. So a failure that only some
  /// ranks see leaves none waiting, provided that `work` makes no collective call after it.
  void run_and_share_errors(const std::function<void()>& work) const;
  /// As `run_and_share_errors`, for work that the root does alone.
  void on_root(const std::function<void()>& work) const;

 private:
  Communicator() = default;
  void read_rank_and_size();

  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace vlasotile
