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
  /// Keeps the rows of an existing file up to a step, and every column that they have. A value that
  /// a row lacks, as `[output]` has changed, is nan. `aside` must outlive it.
  DiagnosticsFile(const std::filesystem::path& path, const Case& setup, Step kept_through,
                  SetAside& aside);
  DiagnosticsFile(const DiagnosticsFile&) = delete;
  DiagnosticsFile& operator=(const DiagnosticsFile&) = delete;
  /// Writes the rows still buffered if it can; only `flush` reports a failure.
  ~DiagnosticsFile();

  /// Buffers a row, and writes the buffer if it is full or the last write was half a second ago.
  /// A row for a step that the file has is dropped.
  void append(const Diagnostics& row);
  /// Writes the buffered rows and returns once they are on the disk.
  void flush();
  /// Puts the file back if it has been replaced or removed.
  void restore_if_lost() { aside_.restore(file_); }
  /// Reads the whole file, and throws if another program has changed it. A change of its length
  /// already fails the next write.
  void require_unchanged() const;

 private:
  /// The length of some bytes and Fletcher's two sums of them, which cost a cycle a byte.
  struct Digest {
    std::int64_t length = 0;
    std::uint64_t sum = 0;
    std::uint64_t sum_of_sums = 0;

    void add(std::string_view bytes);
    bool operator==(const Digest&) const = default;
  };

  void write_buffer();
  [[nodiscard]] Digest digest_of_file() const;

  SetAside& aside_;
  OldRows old_rows_;
  File file_;
  Digest written_;
  std::string buffer_;
  std::chrono::steady_clock::time_point last_write_;
};

}  // namespace vlasotile
