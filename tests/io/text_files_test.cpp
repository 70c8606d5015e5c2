#include <gmock/gmock.h>

#include <bit>
#include <chrono>
#include <cstdint>
#include <limits>
#include <numbers>
#include <thread>

#include "io/diagnostics_file.hpp"
#include "io/output_folder.hpp"
#include "tests/io/scratch.hpp"

namespace vlasotile {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

class InScratchFolder : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(folder); }

  void put(const std::string& name) const {
    fs::create_directories((folder / name).parent_path());
    std::ofstream(folder / name) << "old";
  }

  const fs::path folder = make_scratch_folder();
};

enum class ExistingResults : std::uint8_t { refuse, overwrite };

void prepare_output_folder(const fs::path& path, ExistingResults existing) {
  const OutputFolder claimed(path);
  if (existing == ExistingResults::refuse) claimed.refuse_results();
  claimed.remove_temporaries();
  claimed.remove_results();
}

class ClaimedFolder : public InScratchFolder {
 protected:
  static std::string refusal(const fs::path& path, ExistingResults existing) {
    return message_of<InputError>([&] { prepare_output_folder(path, existing); });
  }

  const std::vector<std::string> results{"config.toml",
                                         "diagnostics.csv",
                                         "summary.json",
                                         "trace.json",
                                         "overview.png",
                                         "snapshots/data_000400.h5",
                                         "snapshots/data_1000000.h5"};
};

TEST_F(ClaimedFolder, IsCreatedWithItsParentsAndRemovedIfItStaysEmpty) {
  {
    const OutputFolder claimed(folder / "a/b/");
    EXPECT_TRUE(fs::is_directory(folder / "a/b"));
  }
  EXPECT_TRUE(fs::is_empty(folder));
}

TEST_F(ClaimedFolder, ServesOneRunAtATime) {
  put(".lock");
  {
    const OutputFolder claimed(folder);
    for (int attempt = 0; attempt < 2; ++attempt) {
      EXPECT_THAT(refusal(folder, ExistingResults::overwrite), HasSubstr("in use"));
    }
  }
  EXPECT_TRUE(OutputFolder(folder).is_certainly_exclusive());
}

TEST_F(ClaimedFolder, AnyOneResultIsRefusedAndKept) {
  for (const std::string& name : results) {
    put(name);
    EXPECT_THAT(refusal(folder, ExistingResults::refuse),
                AllOf(HasSubstr(name), HasSubstr("--overwrite")));
    EXPECT_EQ(contents_of(folder / name), "old");
    fs::remove(folder / name);
  }
}

TEST_F(ClaimedFolder, OtherFilesAndTemporariesAreNoReasonToRefuse) {
  put("notes.txt");
  put("config.toml.partial");
  prepare_output_folder(folder, ExistingResults::refuse);
  EXPECT_THAT(files_in(folder), ElementsAre("notes.txt"));
}

TEST_F(ClaimedFolder, OverwritingRemovesResultsAndNothingElse) {
  const std::vector<std::string> others{"data_000400.h5", "notes.partial", "old/summary.json",
                                        "snapshots/data_.h5", "snapshots/data_best.h5"};
  for (const std::string& name : others) put(name);
  for (const std::string& name : results) {
    put(name);
    put(name + ".partial");
  }
  prepare_output_folder(folder, ExistingResults::overwrite);
  EXPECT_EQ(files_in(folder), others);
}

TEST_F(ClaimedFolder, AFileInTheWayIsRefusedAndKept) {
  put("taken");
  put("run/snapshots");
  for (const char* name : {"taken", "taken/below", "run"}) {
    EXPECT_THAT(refusal(folder / name, ExistingResults::overwrite), HasSubstr("--output")) << name;
  }
  EXPECT_THAT(files_in(folder), ElementsAre("run/snapshots", "taken"));
}

TEST_F(ClaimedFolder, AFolderThatCannotBeCreatedLeavesNoParents) {
  EXPECT_THAT(refusal(folder / "a" / std::string(300, 'b'), ExistingResults::refuse),
              HasSubstr("--output"));
  EXPECT_TRUE(fs::is_empty(folder));
}

TEST_F(ClaimedFolder, AFolderThatTakesNoBytesIsRefusedWithNothingWritten) {
  const auto prepare = [&] {
    const FileSizeLimit limit(0);
    prepare_output_folder(folder / "a/b", ExistingResults::refuse);
  };
  EXPECT_THAT(message_of<InputError>(prepare), HasSubstr("--output"));
  EXPECT_TRUE(fs::is_empty(folder));
}

using AtomicWrite = InScratchFolder;

TEST_F(AtomicWrite, ReplacesTheFileAndLeavesNoTemporary) {
  put("summary.json");
  write_file_atomically(folder / "summary.json", "{}");
  EXPECT_EQ(contents_of(folder / "summary.json"), "{}");
  EXPECT_THAT(files_in(folder), ElementsAre("summary.json"));
}

TEST_F(AtomicWrite, AFailureKeepsTheOldFile) {
  put("summary.json");
  const auto write = [&] {
    const FileSizeLimit limit(10);
    write_file_atomically(folder / "summary.json", std::string(100, 'x'));
  };
  EXPECT_THAT(message_of<RunError>(write), HasSubstr("summary.json"));
  EXPECT_EQ(contents_of(folder / "summary.json"), "old");
  EXPECT_THAT(files_in(folder), ElementsAre("summary.json"));
}

class DiagnosticsCsv : public InScratchFolder {
 protected:
  DiagnosticsCsv() {
    setup.output.modes = 2;
    setup.species.resize(2);
    setup.species[0].name = "electrons";
    setup.species[1].name = "ions";
  }

  [[nodiscard]] std::vector<std::string> lines() const { return split_at(contents_of(path), '\n'); }

  const fs::path path = folder / "diagnostics.csv";
  Case setup;
  SetAside aside{folder, [](const std::string& warning) { ADD_FAILURE() << warning; }};
  Diagnostics row{.step = 1000000,
                  .time = 0.1,
                  .field_energy = 2,
                  .kinetic_energy = 3,
                  .total_energy = 4,
                  .external_work = 5,
                  .momentum = 6,
                  .max_field = 7,
                  .modes = {{8, 9}, {10, 11}},
                  .species = {{12, 13, 14, 15, 16, 17}, {18, 19, 20, 21, 22, -1e-30}}};
};

TEST_F(DiagnosticsCsv, EachValueIsUnderItsNameInItsShortestForm) {
  DiagnosticsFile(path, setup, -1, aside).append(row);
  EXPECT_EQ(contents_of(path),
            "step,time,field_energy,kinetic_energy,total_energy,external_work,momentum,max_field,"
            "mode_1,mode_1_phase,mode_2,mode_2_phase,electrons_number,electrons_momentum,"
            "electrons_kinetic_energy,electrons_l1,electrons_l2,electrons_min,"
            "ions_number,ions_momentum,ions_kinetic_energy,ions_l1,ions_l2,ions_min\n"
            "1000000,0.1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,-1e-30\n");
}

TEST_F(DiagnosticsCsv, NumbersReadBackToTheLastBit) {
  using Limits = std::numeric_limits<double>;
  const std::vector<double> values{std::numbers::pi, 0.1 + 0.2,      -0.0,
                                   Limits::lowest(), -Limits::min(), Limits::denorm_min()};
  DiagnosticsFile file(path, setup, -1, aside);
  for (const double value : values) {
    row.time = value;
    file.append(row);
  }
  file.flush();
  ASSERT_EQ(lines().size(), values.size() + 1);
  for (std::size_t n = 0; n < values.size(); ++n) {
    const double read = std::strtod(split_at(lines()[n + 1], ',')[1].c_str(), nullptr);
    EXPECT_EQ(std::bit_cast<std::uint64_t>(read), std::bit_cast<std::uint64_t>(values[n]));
  }
}

TEST_F(DiagnosticsCsv, RowsOfASlowRunAppearWithoutAFlush) {
  DiagnosticsFile file(path, setup, -1, aside);
  file.append(row);
  std::this_thread::sleep_for(std::chrono::milliseconds(510));
  file.append(row);
  EXPECT_EQ(lines().size(), 3);
}

TEST_F(DiagnosticsCsv, AFailedWriteLeavesOnlyWholeRows) {
  const auto write = [&] {
    const FileSizeLimit limit(1000);
    DiagnosticsFile file(path, setup, -1, aside);
    for (int n = 0; n < 100; ++n) {
      file.append(row);
      file.flush();
    }
  };
  EXPECT_THAT(message_of<RunError>(write), HasSubstr("diagnostics.csv"));
  EXPECT_THAT(contents_of(path), EndsWith(",-1e-30\n"));
}

}  // namespace
}  // namespace vlasotile
