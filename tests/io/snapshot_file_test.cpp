#include "io/snapshot_file.hpp"

#include <gmock/gmock.h>

#include <array>
#include <cstddef>
#include <numeric>

#include "io/hdf5_read.hpp"
#include "io/result_files.hpp"
#include "tests/io/on_all_ranks.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile {
namespace {

namespace fs = std::filesystem;
using hdf5::Handle;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// The datasets and attributes of an HDF5 file, by path.
struct Reader {
  [[nodiscard]] std::vector<double> array(const std::string& name) const {
    return hdf5::read_all(hdf5::open_dataset(handle, name));
  }

  [[nodiscard]] std::vector<double> numbers(const std::string& object, const char* name) const {
    return hdf5::numbers_attribute(hdf5::open_object(handle, object), name);
  }

  [[nodiscard]] std::vector<std::string> texts(const std::string& object, const char* name) const {
    const Handle attribute(H5Aopen(hdf5::open_object(handle, object).id(), name, H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute.id()));
    const std::size_t width = H5Tget_size(type.id());
    std::vector<char> bytes(H5Aget_storage_size(attribute.id()));
    H5Aread(attribute.id(), type.id(), bytes.data());
    std::vector<std::string> values;
    for (std::size_t at = 0; at < bytes.size(); at += width) values.emplace_back(&bytes[at]);
    return values;
  }

  Handle handle;
};

std::vector<double> counting(std::size_t size, double first) {
  std::vector<double> values(size);
  std::iota(values.begin(), values.end(), first);
  return values;
}

class SnapshotFile : public OnAllRanks {
 protected:
  static constexpr int columns = 503;
  /// The electrons take several blocks. The ions have fewer rows than there are ranks.
  static constexpr std::array rows{1001, 2};

  SnapshotFile() {
    setup.x = {-1, 502, columns};
    setup.time = {.dt = 0.25, .start = 3, .steps = 400};
    setup.species = {{"electrons", -1, 1, {-2, 498.5, rows[0]}, Boundary::zero, {}},
                     {"ions", 2, 100, {-1, 1, rows[1]}, Boundary::zero, {}}};
  }

  /// The electrons are cut in x, and the ions in v.
  static Snapshot snapshot_on(const Communicator& ranks) {
    const auto share = [&](int size) { return share_of(ranks.rank(), size, ranks.size()); };
    return {.step = 400,
            .f = {numbered({share(columns), {0, rows[0]}}, columns, 0.5),
                  numbered({{0, columns}, share(rows[1])}, columns, 0.25)},
            .density = {counting(columns, 1000), counting(columns, 2000)},
            .field = counting(columns, 3000),
            .potential = counting(columns, 4000)};
  }

  void write() const { write_snapshot(folder, setup, snapshot_on(world), world); }

  const fs::path path = folder / "snapshots/data_000400.h5";
  const std::string meshes = "/data/400/meshes/";
  Case setup;
};

TEST_F(SnapshotFile, EveryValueReadsBackFromItsPlace) {
  write();
  EXPECT_THAT(files_in(folder), ElementsAre("snapshots/data_000400.h5"));
  const Reader file{hdf5::open_for_reading(path)};
  EXPECT_THAT(hdf5::shape_of(hdf5::open_dataset(file.handle, meshes + "electrons_f")),
              ElementsAre(rows[0], columns));
  EXPECT_EQ(file.array(meshes + "electrons_f"), counting(rows[0] * columns, 0.5));
  EXPECT_EQ(file.array(meshes + "ions_f"), counting(rows[1] * columns, 0.25));
  EXPECT_EQ(file.array(meshes + "electrons_density"), counting(columns, 1000));
  EXPECT_EQ(file.array(meshes + "ions_density"), counting(columns, 2000));
  EXPECT_EQ(file.array(meshes + "E/x"), counting(columns, 3000));
  EXPECT_EQ(file.array(meshes + "phi"), counting(columns, 4000));
}

TEST_F(SnapshotFile, AttributesPlaceTheValuesInTimeAndPhaseSpace) {
  write();
  const Reader file{hdf5::open_for_reading(path)};
  EXPECT_THAT(file.texts("/", "openPMD"), ElementsAre("1.1.0"));
  EXPECT_THAT(file.numbers("/data/400", "time"), ElementsAre(103));
  EXPECT_THAT(file.numbers("/data/400", "dt"), ElementsAre(0.25));
  const std::string f = meshes + "electrons_f";
  EXPECT_THAT(file.texts(f, "axisLabels"), ElementsAre("v", "x"));
  EXPECT_THAT(file.numbers(f, "gridSpacing"), ElementsAre(0.5, 1));
  EXPECT_THAT(file.numbers(f, "gridGlobalOffset"), ElementsAre(-2, -1));
  EXPECT_THAT(file.numbers(f, "position"), ElementsAre(0.5, 0.5));
  EXPECT_THAT(file.numbers(meshes + "ions_f", "charge"), ElementsAre(2));
  EXPECT_THAT(file.numbers(meshes + "ions_f", "mass"), ElementsAre(100));
  EXPECT_THAT(file.texts(meshes + "E", "axisLabels"), ElementsAre("x"));
  EXPECT_THAT(file.numbers(meshes + "E/x", "position"), ElementsAre(0.5));
}

TEST_F(SnapshotFile, BytesDoNotDependOnTheRanks) {
  write();
  world.on_root([&] {
    const Communicator alone = Communicator::self();
    fs::create_directory(folder / "alone");
    write_snapshot(folder / "alone", setup, snapshot_on(alone), alone);
  });
  EXPECT_TRUE(contents_of(path) == contents_of(snapshot_files.path(folder / "alone", 400)));
}

TEST_F(SnapshotFile, LackOfSpaceIsOneErrorOnEveryRankAndLeavesNoFile) {
  for (const rlim_t bytes : {100, 1000000}) {
    const std::string message = message_of<RunError>([&] {
      const FileSizeLimit limit(bytes);
      write();
    });
    EXPECT_THAT(message, AllOf(HasSubstr("data_000400.h5"), HasSubstr("--output")));
    EXPECT_THAT(files_in(folder), IsEmpty());
    world.barrier();
  }
}

TEST_F(SnapshotFile, AFailureOnOneRankReachesAllAndKeepsTheEarlierFile) {
  write();
  const std::string before = contents_of(path);
  Snapshot snapshot = snapshot_on(world);
  if (world.rank() == world.size() - 1) {
    snapshot.f[0].read = [](const Box&, std::span<double>) { throw RunError("no rows"); };
  }
  EXPECT_EQ(message_of<RunError>([&] { write_snapshot(folder, setup, snapshot, world); }),
            "no rows");
  EXPECT_THAT(files_in(folder), ElementsAre("snapshots/data_000400.h5"));
  EXPECT_TRUE(contents_of(path) == before);
}

TEST_F(SnapshotFile, AFolderThatOnlyTheRootSeesIsAnErrorAndNotAHang) {
  if (world.size() == 1) GTEST_SKIP() << "needs several ranks";
  const fs::path own_disk = folder / std::to_string(world.rank());
  fs::create_directory(own_disk);
  EXPECT_THAT(
      message_of<RunError>([&] { write_snapshot(own_disk, setup, snapshot_on(world), world); }),
      HasSubstr("every rank sees"));
  EXPECT_THAT(files_in(folder), IsEmpty());
}

}  // namespace
}  // namespace vlasotile
