#pragma once

// Finds out by trying what the OpenMP runtime does with tasks, since what it reports may not be so.
// Call these outside any parallel region. They take the present number of threads, or two.

namespace vlasotile {

/// Whether a task of priority 1 overtakes others. libomp 14 takes priorities and ignores them.
[[nodiscard]] bool runtime_honours_priorities();

/// How many of `count` tasks the runtime queues before it makes their creator run one.
[[nodiscard]] int tasks_that_runtime_queues(int count);

}  // namespace vlasotile
