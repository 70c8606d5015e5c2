// What the solver finds out about the OpenMP runtime, and says of it.
#include <gmock/gmock.h>
#include <omp.h>

#include "variants/requirements.hpp"

namespace vlasotile {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// CTest runs this with priorities on, and again with them off.
TEST(Priorities, AreFoundToWorkOrWarnedOfWithTheCause) {
#if defined(__clang__) && __clang_major__ < 15
  constexpr bool are_implemented = false;
#else
  constexpr bool are_implemented = true;
#endif
  omp_set_num_threads(2);
  const bool are_on = omp_get_max_task_priority() > 0;
  EXPECT_EQ(runtime_honours_priorities(), are_on && are_implemented);
  const auto warnings = schedule_warnings(variant_named("task-last"), {}, 1, runtime_support());
  if (are_on && are_implemented) {
    EXPECT_THAT(warnings, IsEmpty());
  } else {
    EXPECT_THAT(warnings, ElementsAre(HasSubstr(are_on ? "ignores" : "OMP_MAX_TASK_PRIORITY")));
  }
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
