#include "bench/plain_copy.hpp"

#include "base/threads.hpp"

namespace vlasotile::bench {
namespace {

/// Built with -fno-builtin, or it would become memcpy, which streams its stores past the cache.
#ifdef __x86_64__
[[gnu::target_clones("avx512f", "avx2", "default")]]
#endif
void copy_values(const double* __restrict from, double* __restrict to, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) to[i] = from[i];
}

/// Calls work(first, count) on each thread, for its share in whole cache lines.
template <typename Work>
void on_each_share(std::size_t points, int threads, Work work) {
  const auto start = [&](int share) {
    return share == threads ? points : points / 8 * share / threads * 8;
  };
  parallel_for(threads, threads,
               [&](int share, int) { work(start(share), start(share + 1) - start(share)); });
}

}  // namespace

PlainCopy::PlainCopy(std::size_t points, int threads)
    : points_(points), threads_(threads), arrays_{Buffer(points), Buffer(points)} {
  on_each_share(points, threads, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) {
      arrays_[0].data()[i] = static_cast<double>(i);
      arrays_[1].data()[i] = -1;
    }
  });
}

void PlainCopy::step() {
  on_each_share(points_, threads_, [&](std::size_t first, std::size_t count) {
    copy_values(arrays_[source_].data() + first, arrays_[1 - source_].data() + first, count);
  });
  source_ = 1 - source_;
}

bool PlainCopy::is_right() const {
  for (std::size_t i = 0; i < points_; ++i) {
    if (arrays_[source_].data()[i] != static_cast<double>(i)) return false;
  }
  return true;
}

}  // namespace vlasotile::bench
