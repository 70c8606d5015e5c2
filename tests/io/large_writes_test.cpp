// How the arrays of snapshots and checkpoints reach the disk.
#include <gmock/gmock.h>

#include <cstring>
#include <numeric>
#include <random>

#include "base/array_reductions.hpp"
#include "io/checkpoint_file.hpp"
#include "io/distributed_array.hpp"
#include "tests/io/on_all_ranks.hpp"
#include "tests/io/system_calls.hpp"

namespace vlasotile {
namespace {

namespace fs = std::filesystem;
using system_calls::watch;
using testing::HasSubstr;

constexpr std::int64_t mebibyte = 1 << 20;

class LargeWrites : public OnAllRanks {
 protected:
  void SetUp() override { watch() = {}; }
  void TearDown() override { watch() = {}; }

  /// Each rank in turn cuts a random part off what is left, along x or v. Some get nothing.
  [[nodiscard]] Box random_share(Box left, std::mt19937& engine) const {
    Box own;
    for (int rank = 0; rank < world.size(); ++rank) {
      Box share = left;
      const bool along_x = engine() % 3 != 0;
      Interval& taken = along_x ? share.x : share.v;
      if (rank < world.size() - 1) {
        taken.hi = taken.lo + static_cast<int>(engine() % (taken.size() + 1));
      }
      (along_x ? left.x : left.v).lo = taken.hi;
      if (rank == world.rank()) own = share;
    }
    return own;
  }

  /// The checkpoint has 640 x 1024 points, shared among the ranks along x.
  void write_a_checkpoint() const {
    constexpr int columns = 640;
    constexpr int rows = 1024;
    Case setup;
    setup.x.points = columns;
    setup.species = {{"electrons", -1, 1, {-1, 1, rows}, Boundary::zero, {}}};
    const Interval own = share_of(world.rank(), columns, world.size());
    Checkpoint checkpoint{{.species = {{1, 1}}}, {numbered({own, {0, rows}}, columns)}};
    for (int index = 0; index < columns * rows; ++index) {
      checkpoint.checksum += hash_of(std::array{1.0 * index}, index);
    }
    write_checkpoint(path, setup, checkpoint, world);
  }

  const fs::path path = folder / "file";
};

TEST_F(LargeWrites, OnAnyLayoutEachValueLandsOnceInAWriteOfOneToThreeMebibytes) {
  std::mt19937 engine(11);
  const std::array<Box, 6> arrays{{{{0, 7}, {0, 5}},
                                   {{0, 1}, {0, 300000}},
                                   {{0, 700001}, {0, 1}},
                                   {{0, 300007}, {0, 3}},
                                   {{0, 512}, {0, 256}},
                                   {{0, 1021}, {0, 1031}}}};
  for (std::size_t trial = 0; trial < 3 * arrays.size(); ++trial) {
    SCOPED_TRACE(trial);
    const Box& array = arrays[trial % arrays.size()];
    const std::int64_t offset = trial < arrays.size() ? 0 : 8 * std::int64_t(engine() % 200000);
    world.on_root([&] { const File emptied(path, File::Mode::create); });
    File file(path, File::Mode::existing);
    watch() = {};
    write_distributed_array(file, offset, numbered(random_share(array, engine), array.x.size()),
                            world);

    const std::int64_t array_bytes = 8 * array.points();
    std::uint64_t written = 0;
    for (const system_calls::Write& write : watch().writes) {
      EXPECT_GE(write.bytes, std::min(mebibyte, array_bytes));
      EXPECT_LT(write.bytes, 3 * mebibyte);
      EXPECT_TRUE(write.offset == offset || write.offset % mebibyte == 0);
      written += write.bytes;
    }
    EXPECT_EQ(world.sum(written), array_bytes);
    world.on_root([&] {
      std::vector<double> expected(array.points());
      std::iota(expected.begin(), expected.end(), 0);
      const std::string found = contents_of(path).substr(offset);
      ASSERT_EQ(found.size(), array_bytes);
      EXPECT_EQ(std::memcmp(found.data(), static_cast<void*>(expected.data()), array_bytes), 0);
    });
  }
}

TEST_F(LargeWrites, ACheckpointIsReadBackOnce) {
  const std::int64_t before = system_calls::bytes_read();
  write_a_checkpoint();
  const auto read = static_cast<double>(system_calls::bytes_read() - before);
  if (before == 0) GTEST_SKIP() << "this kernel does not count reads";
  EXPECT_NEAR(world.sum(read) / static_cast<double>(fs::file_size(path)), 1, 0.1);
  EXPECT_TRUE(open_checkpoint(path, world));
}

TEST_F(LargeWrites, AValueThatTheDiskGarblesIsFoundAndNoCheckpointAppears) {
  watch().garbles_from = mebibyte;
  EXPECT_THAT(message_of<RunError>([&] { write_a_checkpoint(); }), HasSubstr("did not read back"));
  EXPECT_THAT(files_in(folder), testing::IsEmpty());
}

TEST_F(LargeWrites, WithoutFallocateTheFileIsWrittenOnceAndAFullDiskIsStillCaught) {
  watch().lacks_fallocate = true;
  for (const rlim_t room : {100, 3000000}) {
    const std::string message = message_of<RunError>([&] {
      const FileSizeLimit limit(room);
      write_a_checkpoint();
    });
    EXPECT_THAT(message, HasSubstr("File too large"));
  }
  watch().writes.clear();
  write_a_checkpoint();
  double written = 0;
  for (const system_calls::Write& write : watch().writes)
    written += static_cast<double>(write.bytes);
  EXPECT_NEAR(world.sum(written) / static_cast<double>(fs::file_size(path)), 1, 0.02);
  EXPECT_LT(watch().writes.size(), 40);
}

}  // namespace
}  // namespace vlasotile
