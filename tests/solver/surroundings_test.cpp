// What a host program, a container or a batch system has set up around the solver.
#include <fftw3.h>
#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>
#include <fstream>

#include "base/resource_limits.hpp"
#include "physics/field_model.hpp"
#include "tests/io/scratch.hpp"
#include "tests/solver/trial.hpp"

namespace vlasotile::trial {
namespace {

namespace fs = std::filesystem;

std::vector<double> field_on(int points) {
  const auto model = make_spectral_field({0, 1, points}, 1);
  for (int i = 0; i < points; ++i) model->charge_density()[i] = std::sin(0.37 * i * i);
  model->take_charge({});
  EXPECT_TRUE(model->solve({}));
  return {model->field().begin(), model->field().end()};
}

/// Whether FFTW made a plan for the forward transform.
bool plan_as_a_host_would(int points, unsigned flags) {
  double* values = fftw_alloc_real(points);
  fftw_complex* modes = fftw_alloc_complex(points / 2 + 1);
  fftw_plan forward = fftw_plan_dft_r2c_1d(points, values, modes, flags);
  fftw_destroy_plan(fftw_plan_dft_c2r_1d(points, modes, values, flags));
  fftw_destroy_plan(forward);
  fftw_free(modes);
  fftw_free(values);
  return forward != nullptr;
}

TEST(HostProgram, ItsFftwWisdomChangesNoBitAndIsKept) {
  for (const int points : {96, 256, 360, 1024}) {
    fftw_forget_wisdom();
    const std::vector<double> without_wisdom = field_on(points);
    ASSERT_FALSE(plan_as_a_host_would(points, FFTW_MEASURE | FFTW_WISDOM_ONLY));
    plan_as_a_host_would(points, FFTW_MEASURE);
    EXPECT_TRUE(field_on(points) == without_wisdom) << points;
    EXPECT_TRUE(plan_as_a_host_would(points, FFTW_MEASURE | FFTW_WISDOM_ONLY)) << points;
  }
}

TEST(HostProgram, TheRoundingModeThatItLeftInAThreadChangesNoBit) {
  const Communicator ranks = Communicator::world();
  const auto set_in_second_thread = [](int mode) {
#pragma omp parallel for schedule(static, 1) num_threads(2)
    for (int thread = 0; thread < 2; ++thread) {
      if (thread == 1) std::fesetround(mode);
    }
  };
  const Result expected = run_tiled(small_case({}), ranks, 2);
  set_in_second_thread(FE_UPWARD);
  EXPECT_EQ(run_tiled(small_case({}), ranks, 2).checksum, expected.checksum);
  set_in_second_thread(FE_TONEAREST);
}

class ControlGroups : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(root); }

  void put(const std::string& name, const std::string& text) const {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }

  const fs::path root = make_scratch_folder();
};

TEST_F(ControlGroups, UnderVersion2TheTightestLimitAboveTheProcessCounts) {
  EXPECT_FALSE(processor_quota(root));
  put("proc/self/cgroup", "0::/job/step");
  put("sys/fs/cgroup/job/step/cpu.max", "max 100000");
  put("sys/fs/cgroup/job/step/memory.max", "max");
  EXPECT_FALSE(processor_quota(root));
  EXPECT_EQ(memory_left_in_control_groups(root), INFINITY);

  put("sys/fs/cgroup/cpu.max", "800000 100000");
  put("sys/fs/cgroup/job/cpu.max", "125000 50000");
  put("sys/fs/cgroup/job/memory.max", "5000");
  put("sys/fs/cgroup/job/memory.stat", "anon 1000\nfile 3000");
  const ProcessorQuota quota = processor_quota(root).value();
  EXPECT_EQ(quota.processors, 2.5);
  EXPECT_EQ(quota.group.filename(), "job");
  EXPECT_EQ(memory_left_in_control_groups(root), 4000);
}

TEST_F(ControlGroups, UnderVersion1AContainerShowsItsLimitsAtTheMount) {
  put("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/a:b\n3:memory:/docker/a:b");
  put("sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "1");
  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
  put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
  EXPECT_FALSE(processor_quota(root));

  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000");
  EXPECT_EQ(processor_quota(root).value().processors, 3);
  EXPECT_EQ(memory_left_in_control_groups(root), 5000);
}

}  // namespace
}  // namespace vlasotile::trial
