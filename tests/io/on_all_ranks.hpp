#pragma once

#include <gtest/gtest.h>

#include <numeric>

#include "comm/communicator.hpp"
#include "stepper/states.hpp"
#include "tests/io/scratch.hpp"

namespace vlasotile {

/// A test that all ranks run together, in one scratch folder.
class OnAllRanks : public testing::Test {
 protected:
  ~OnAllRanks() override {
    world.barrier();
    if (world.is_root()) std::filesystem::remove_all(folder);
  }

  const Communicator world = Communicator::world();
  const std::filesystem::path folder =
      world.broadcast(world.is_root() ? make_scratch_folder().string() : "");
};

/// A box of an array with `columns` columns, whose points hold their global index plus `first`.
inline LocalDistribution numbered(const Box& box, int columns, double first = 0) {
  return {box, [=](const Box& part, std::span<double> values) {
            EXPECT_TRUE(box.contains(part));
            EXPECT_LE(values.size_bytes(), 3 << 20);
            ASSERT_EQ(std::ssize(values), part.points());
            for (int row = part.v.lo; row < part.v.hi; ++row) {
              const auto line = values.subspan((row - part.v.lo) * part.x.size(), part.x.size());
              std::iota(line.begin(), line.end(), first + row * columns + part.x.lo);
            }
          }};
}

}  // namespace vlasotile
