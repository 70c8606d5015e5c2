#pragma once

#include <chrono>
#include <filesystem>
#include <string>

#include "case/case.hpp"
#include "diagnostics/row.hpp"
#include "io/file.hpp"
#include "io/resume_csv.hpp"

namespace vlasotile {

/// Writes diagnostics.csv, on one rank. A failed write throws RunError and leaves only whole rows.
class DiagnosticsFile {
 public:
  /// Keeps an existing file's rows up to step `kept_through`, with all their columns. If [output]
  /// has changed, the cells that a row lacks are nan. `setup` and `aside` must outlive this object.
  DiagnosticsFile(const std::filesystem::path& path, const Case& setup, Step kept_through,
                  SetAside& aside);
  DiagnosticsFile(const DiagnosticsFile&) = delete;
  DiagnosticsFile& operator=(const DiagnosticsFile&) = delete;
  /// Writes any buffered rows, ignoring errors; only `flush` reports a failure.
  ~DiagnosticsFile();

  /// Buffers a row, and writes the buffer if it is full or the last write was half a second ago.
  /// Drops a row whose step was kept from the old file.
  void append(const Diagnostics& row);
  /// Writes the buffered rows and returns once they are on the disk.
  void flush();
  /// Writes the file again if another program has replaced or removed it.
  void restore_if_lost() { aside_.restore(file_); }
  /// Reads the whole file, and throws if another program has changed its contents. A changed length
  /// is already caught by the next write.
  void require_unchanged() const;

 private:
  /// A byte count and a Fletcher checksum, which costs about a cycle a byte.
  struct Digest {
    std::int64_t length = 0;
    std::uint64_t sum = 0;
    std::uint64_t sum_of_sums = 0;

    void add(std::string_view bytes);
    bool operator==(const Digest&) const = default;
  };

  void write_buffer();
  [[nodiscard]] Digest digest_of_file() const;

  const Case& setup_;
  SetAside& aside_;
  OldRows old_rows_;
  File file_;
  Digest written_;
  std::string buffer_;
  std::chrono::steady_clock::time_point last_write_;
};

}  // namespace vlasotile
