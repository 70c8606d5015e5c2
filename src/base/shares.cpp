#include "base/shares.hpp"

#include <algorithm>
#include <thread>

namespace vlasotile {
namespace {

constexpr std::array<std::string_view, share_count> share_names{
    "compute", "halo_wait", "reduction", "field_solve", "submission", "imbalance", "other"};

/// No tile can start without the field, nor before it is submitted, while only some need the halo.
constexpr std::array causes_in_order{Share::reduction, Share::field_solve, Share::submission,
                                     Share::halo_wait, Share::other};

/// The sequence lock orders with fences alone. ThreadSanitizer ignores those, so the lock hides no
/// race between the threads that pass through it.
constexpr std::memory_order relaxed = std::memory_order_relaxed;

/// Returns the version once no thread writes. A writer takes nanoseconds unless it has lost its
/// core.
std::uint32_t even_version(const std::atomic<std::uint32_t>& version) {
  constexpr int patience = 1000;
  for (int tries = 0;; tries = std::min(tries + 1, patience)) {
    if (const std::uint32_t seen = version.load(relaxed); seen % 2 == 0) return seen;
    if (tries == patience) std::this_thread::yield();
  }
}

}  // namespace

std::string_view name_of(Share share) { return share_names[static_cast<int>(share)]; }

ShareLedger::ShareLedger(int threads, Nanoseconds (*clock)())
    : clock_(clock), threads_(threads), round_starts_(most_rounds + 2) {
  for (Thread& thread : threads_) thread.balances.resize(most_rounds + 1);
  shared_.since = clock_();
  shared_.under_way.of(Share::other) = 1;
}

ShareLedger::Reading ShareLedger::read_unguarded() const {
  Reading reading{clock_(), shared_.round.load(relaxed)};
  for (int share = 0; share < share_count; ++share) {
    reading.clocks[share] = shared_.clocks[share].load(relaxed);
  }
  reading.clocks.of(shared_.cause.load(relaxed)) += reading.now - shared_.since.load(relaxed);
  return reading;
}

ShareLedger::Reading ShareLedger::read() const {
  for (;;) {
    const std::uint32_t version = even_version(shared_.version);
    std::atomic_thread_fence(std::memory_order_acquire);
    const Reading reading = read_unguarded();
    std::atomic_thread_fence(std::memory_order_acquire);
    if (shared_.version.load(relaxed) == version) return reading;
  }
}

template <typename Change>
ShareLedger::Reading ShareLedger::write(Change change) {
  std::uint32_t version = even_version(shared_.version);
  while (!shared_.version.compare_exchange_weak(version, version + 1, relaxed)) {
    version = even_version(shared_.version);
  }
  std::atomic_thread_fence(std::memory_order_acq_rel);
  const Reading reading = read_unguarded();
  const Share cause = shared_.cause.load(relaxed);
  shared_.clocks.of(cause).store(reading.clocks.of(cause), relaxed);
  shared_.since.store(reading.now, relaxed);
  change(reading);
  std::atomic_thread_fence(std::memory_order_release);
  shared_.version.store(version + 2, relaxed);
  return reading;
}

ShareLedger::Reading ShareLedger::change_cause(std::optional<Share> ends,
                                               std::optional<Share> begins) {
  const auto count_of = [&](Share share) { return shared_.under_way.of(share).load(relaxed); };
  return write([&](const Reading&) {
    if (ends) shared_.under_way.of(*ends).store(count_of(*ends) - 1, relaxed);
    if (begins) shared_.under_way.of(*begins).store(count_of(*begins) + 1, relaxed);
    const auto* cause =
        std::ranges::find_if(causes_in_order, [&](Share share) { return count_of(share) > 0; });
    shared_.cause.store(cause == causes_in_order.end() ? Share::imbalance : *cause, relaxed);
  });
}

Nanoseconds ShareLedger::switch_to(int thread, Work work) {
  Thread& own = threads_[thread];
  const std::optional<Share> ends = own.work.delays_team ? own.work.share : std::nullopt;
  const std::optional<Share> begins = work.delays_team ? work.share : std::nullopt;
  const Reading reading = ends == begins ? read() : change_cause(ends, begins);
  if (own.work.share) {
    ByShare<Nanoseconds>& balance = own.balances[reading.round];
    balance.of(*own.work.share) += reading.now - own.at_switch.now;
    for (int cause = 0; cause < share_count; ++cause) {
      balance[cause] -= reading.clocks[cause] - own.at_switch.clocks[cause];
    }
  }
  own.work = work;
  own.at_switch = reading;
  return reading.now;
}

void ShareLedger::end_round() {
  write([&](const Reading& reading) {
    round_starts_[reading.round + 1] = reading.clocks;
    shared_.round.store(reading.round + 1, relaxed);
  });
}

ByShare<double> ShareLedger::take_round(int round) {
  const auto threads = std::ssize(threads_);
  ByShare<Nanoseconds> times{};
  Nanoseconds longest_work = 0;
  for (Thread& thread : threads_) {
    ByShare<Nanoseconds>& balance = thread.balances[round];
    for (int share = 0; share < share_count; ++share) times[share] += balance[share];
    longest_work = std::max(longest_work, -balance.of(Share::imbalance));
    balance = {};
  }
  ByShare<double> seconds{};
  for (int share = 0; share < share_count; ++share) {
    // While nothing delays the team, a thread waits for the busiest one. What even that one spends
    // idle goes to barriers and to the runtime, and so to `other`.
    const Nanoseconds clock = static_cast<Share>(share) == Share::imbalance
                                  ? longest_work
                                  : round_starts_[round + 1][share] - round_starts_[round][share];
    seconds[share] = seconds_of(times[share] + threads * clock) / static_cast<double>(threads);
  }
  return seconds;
}

// In each round, the rank that comes last to the reduction waits for no other, so the least time
// there is the reduction's own. Likewise the least time in reduction and halo together is what
// messages cost. Any more is spent waiting for a rank that had more work.
void ShareLedger::settle(const LeastOverRanks& least_over_ranks) {
  end_round();
  const int rounds = shared_.round.exchange(0);
  std::vector<double> least;
  for (int round = 0; round < rounds; ++round) {
    const ByShare<double> own = take_round(round);
    for (const Share share : {Share::compute, Share::field_solve, Share::submission}) {
      seconds_.of(share) += own.of(share);
    }
    const double waiting = own.of(Share::reduction) + own.of(Share::halo_wait);
    seconds_.of(Share::imbalance) += own.of(Share::imbalance) + waiting;
    least.insert(least.end(), {own.of(Share::reduction), waiting});
  }
  round_starts_.front() = round_starts_[rounds];
  least_over_ranks(least);
  for (std::size_t first = 0; first < least.size(); first += 2) {
    const double reduction = least[first];
    const double waiting = least[first + 1];
    seconds_.of(Share::reduction) += reduction;
    seconds_.of(Share::halo_wait) += waiting - reduction;
    seconds_.of(Share::imbalance) -= waiting;
  }
}

}  // namespace vlasotile
