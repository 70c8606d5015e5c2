#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace vlasotile {

/// MPI's levels of thread support, from the lowest to the highest.
enum class ThreadLevel : std::uint8_t { single, funneled, serialized, multiple };

/// Initialises MPI, and finalises it at the end of the scope.
class MpiSession {
 public:
  explicit MpiSession(ThreadLevel wanted);
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession();

  /// Ends every rank of the job, for a failure that the other ranks cannot be told of.
  [[noreturn]] static void abort(int status);
};

[[nodiscard]] ThreadLevel provided_thread_level();
/// As the standard spells it, such as "MPI_THREAD_FUNNELED".
[[nodiscard]] std::string_view name_of(ThreadLevel level);
/// The library's name and version, on one line.
[[nodiscard]] std::string mpi_library_version();

}  // namespace vlasotile
