#include "base/buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

#include "base/types.hpp"

namespace vlasotile {

Buffer::Buffer(std::size_t count) {
  constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
  const std::size_t bytes = std::max(count * sizeof(double), cache_line_bytes);
  const bool huge = bytes >= huge_page_bytes;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? huge_page_bytes : cache_line_bytes, bytes) != 0) {
    throw std::bad_alloc();
  }
  values_.reset(static_cast<double*>(memory));
#ifdef MADV_HUGEPAGE
  // Only advice: small pages are slower, but no less right.
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
}

}  // namespace vlasotile
