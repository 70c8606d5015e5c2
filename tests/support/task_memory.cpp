// libomp reuses a finished task's memory for a new task, in a way that Archer does not tell
// ThreadSanitizer of. Writing the new task's arguments would then look like a race with the old
// one's reading of its own. The linker passes each allocation through here, which exempts those
// bytes and nothing else.
#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" {

void AnnotateBenignRaceSized(const char* file, int line, const volatile void* memory,
                             std::size_t bytes, const char* description);

/// A task begins with the address of its shared variables' addresses.
void** __real___kmpc_omp_task_alloc(void* place, std::int32_t thread, std::int32_t flags,
                                    std::size_t task_bytes, std::size_t shared_bytes, void* body);

void** __wrap___kmpc_omp_task_alloc(void* place, std::int32_t thread, std::int32_t flags,
                                    std::size_t task_bytes, std::size_t shared_bytes, void* body) {
  void** task = __real___kmpc_omp_task_alloc(place, thread, flags, task_bytes, shared_bytes, body);
  AnnotateBenignRaceSized(__FILE__, __LINE__, static_cast<void*>(task), task_bytes, "a task");
  if (shared_bytes > 0) AnnotateBenignRaceSized(__FILE__, __LINE__, *task, shared_bytes, "a task");
  return task;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
