// What the machine allows, on the ranks and threads that it is started with. Prints JSON.
//
//   ceilings copy POINTS STEPS    points copied a second, shared out over the ranks
//   ceilings flops                floating-point operations a second, on one core
#include <fmt/format.h>
#include <omp.h>

#include <cmath>
#include <string>
#include <vector>

#include "bench/plain_copy.hpp"
#include "comm/communicator.hpp"
#include "comm/session.hpp"
#include "kernels/dispatch.hpp"

namespace vlasotile::bench {
namespace {

struct Rate {
  double per_second = 0;
  bool is_right = false;
};

Rate copy_rate(std::size_t points, int steps, const Communicator& ranks) {
  const std::size_t share = points / ranks.size();
  PlainCopy arrays(share, omp_get_max_threads());
  arrays.step();
  ranks.barrier();
  const double start = omp_get_wtime();
  for (int step = 0; step < steps; ++step) {
    arrays.step();
    ranks.barrier();
  }
  const double seconds = ranks.max(omp_get_wtime() - start);
  return {static_cast<double>(share) * ranks.size() * steps / seconds,
          ranks.min(arrays.is_right() ? 1 : 0) == 1};
}

/// Enough independent chains of x = x / 2 + 1 to fill the pipelines. Each converges to 2.
template <int Lanes>
[[gnu::always_inline]] inline Rate multiply_add_rate() {
  using Vector [[gnu::vector_size(Lanes * sizeof(double))]] = double;
  constexpr int chains = 12;
  constexpr long rounds = 50'000'000;
  const double start = omp_get_wtime();
  Vector values[chains];
  for (int chain = 0; chain < chains; ++chain) values[chain] = Vector{} + (start + chain);
  for (long round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (Vector& value : values) value = value * 0.5 + 1;
  }
  Vector total{};
  for (const Vector& value : values) total += value;
  const volatile double mean = total[0] / chains;
  const double seconds = omp_get_wtime() - start;
  bool is_right = std::abs(mean - 2) < 1e-9;
  for (int lane = 1; lane < Lanes; ++lane) is_right = is_right && total[lane] == total[0];
  return {2.0 * Lanes * chains * rounds / seconds, is_right};
}

#ifdef __x86_64__
[[gnu::target("avx512f,fma")]] Rate avx512_flops() { return multiply_add_rate<8>(); }
[[gnu::target("avx2,fma")]] Rate avx2_flops() { return multiply_add_rate<4>(); }
#endif

Rate flop_rate() {
#ifdef __x86_64__
  if (available_simd_levels().front() == Simd::avx512) return avx512_flops();
  if (available_simd_levels().front() == Simd::avx2) return avx2_flops();
#endif
  return multiply_add_rate<2>();
}

int measure(const std::vector<std::string>& words) {
  const Communicator ranks = Communicator::world();
  const bool copies = words.size() == 3 && words[0] == "copy";
  if (!copies && words != std::vector<std::string>{"flops"}) {
    fmt::print(stderr, "error: the arguments are \"copy POINTS STEPS\" or \"flops\"\n");
    return 2;
  }
  const Rate rate =
      copies ? copy_rate(std::stoull(words[1]), std::stoi(words[2]), ranks) : flop_rate();
  if (!rate.is_right) {
    fmt::print(stderr, "error: the result is wrong\n");
    return 1;
  }
  if (ranks.is_root()) fmt::print("{{\"updates_per_second\": {}}}\n", rate.per_second);
  return 0;
}

}  // namespace
}  // namespace vlasotile::bench

int main(int argc, char** argv) {
  const vlasotile::MpiSession session(vlasotile::ThreadLevel::funneled);
  return vlasotile::bench::measure({argv + 1, argv + argc});
}
