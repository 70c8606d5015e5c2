#include "solver/memory_access_tuner.hpp"

#include <gtest/gtest.h>

#include <map>

namespace vlasotile {
namespace {

/// Runs stages whose length depends on their access, and counts how often each was used.
class Machine {
 public:
  explicit Machine(double points) : tuner_(points) {}

  std::map<MemoryAccess, int> run(int stages, MemoryAccess fastest) {
    std::map<MemoryAccess, int> uses;
    for (int stage = 0; stage < stages; ++stage) {
      const MemoryAccess access = tuner_.next_access(spent_);
      ++uses[access];
      // A change of access costs more than the best one gains.
      spent_ += (access == fastest ? 100 : 120) + (access == last_ ? 0 : 500);
      last_ = access;
    }
    return uses;
  }

 private:
  MemoryAccessTuner tuner_;
  Nanoseconds spent_ = 0;
  MemoryAccess last_ = MemoryAccess::resident;
};

TEST(MemoryAccessTuner, SettlesOnTheFastestAndFollowsAChange) {
  Machine machine(1e5);
  for (const MemoryAccess fastest :
       {MemoryAccess::prefetched, MemoryAccess::resident, MemoryAccess::streamed}) {
    (void)machine.run(2048, fastest);
    EXPECT_GT(machine.run(1024, fastest)[fastest], 1010);
  }
}

TEST(MemoryAccessTuner, WastesNoStageOnKeepingAGridInACacheThatIsTooSmall) {
  EXPECT_FALSE(Machine(1e8).run(2000, MemoryAccess::prefetched).contains(MemoryAccess::resident));
}

}  // namespace
}  // namespace vlasotile
