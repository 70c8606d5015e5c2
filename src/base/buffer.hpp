#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace vlasotile {

/// Uninitialised doubles that start on a cache line, and lie on huge pages from 2 MiB on. No
/// page is touched, so each page is placed near the thread that first writes it.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t count);

  [[nodiscard]] double* data() const { return values_.get(); }

 private:
  struct Free {
    void operator()(double* values) const { std::free(values); }
  };
  std::unique_ptr<double, Free> values_;
};

}  // namespace vlasotile
