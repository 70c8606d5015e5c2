#pragma once

#include <sched.h>

#include <bitset>

namespace vlasotile {

/// Processors of one machine, by the operating system's numbers. An empty set stands for "unknown".
using ProcessorSet = std::bitset<CPU_SETSIZE>;

/// Adds the processor that the calling thread is on.
inline void add_present_processor(ProcessorSet& processors) {
  const int processor = sched_getcpu();
  if (processor >= 0 && processor < CPU_SETSIZE) processors.set(processor);
}

}  // namespace vlasotile
