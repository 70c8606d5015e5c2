// What the solver finds out about the OpenMP runtime, and says of it.
#include <gmock/gmock.h>
#include <omp.h>

#include "variants/requirements.hpp"
#include "variants/task_probes.hpp"

namespace vlasotile {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// CTest runs this with priorities on, and again with them off.
TEST(Priorities, TheProbeFindsWhetherTheyAreOn) {
  EXPECT_EQ(runtime_honours_priorities(), omp_get_max_task_priority() > 0);
}

TEST(TaskQueue, ItsLimitIsFoundAndNamedWhereAVariantPassesIt) {
  omp_set_num_threads(2);
  RuntimeSupport support = runtime_support();
  const auto warnings = [&](const char* name, int tiles) {
    return schedule_warnings(variant_named(name), variant_named(name).options, tiles, support);
  };
  EXPECT_THAT(warnings("task-funneled", 60), IsEmpty());
  EXPECT_THAT(warnings("task-chunked", 240), IsEmpty());
  EXPECT_THAT(warnings("persistent", 10000), IsEmpty());
  if (openmp_runtime_name() == "GNU libgomp") {
    EXPECT_NEAR(tasks_that_runtime_queues(1000), 64 * 2, 1);
    EXPECT_THAT(warnings("task-funneled", 100),
                ElementsAre(AllOf(HasSubstr("200 tasks"), HasSubstr("parallel.tile"))));
  } else {
    EXPECT_EQ(tasks_that_runtime_queues(1000), 1000);
    EXPECT_THAT(warnings("task-funneled", 10000), IsEmpty());
  }
  support.threads = 1;
  EXPECT_THAT(warnings("task-funneled", 10000), IsEmpty());
}

}  // namespace
}  // namespace vlasotile
