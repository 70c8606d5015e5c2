#include <gtest/gtest.h>

#include "base/timeline.hpp"
#include "comm/communicator.hpp"

namespace vlasotile {
namespace {

TEST(ClockOffset, IsZeroBetweenRanksThatShareAClock) {
  EXPECT_EQ(Communicator::world().clock_offset(clock_now), 0);
}

TEST(ClockOffset, IsFoundToWithinTheTimeThatFindingItTook) {
  const Communicator ranks = Communicator::world();
  const Nanoseconds hour = 3'600'000'000'000;
  const Nanoseconds start = clock_now();
  const Nanoseconds offset =
      ranks.clock_offset([&] { return clock_now() + (5 - ranks.rank()) * hour; });
  EXPECT_LE(std::abs(offset + ranks.rank() * hour), clock_now() - start);
}

}  // namespace
}  // namespace vlasotile
