#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

namespace vlasotile {

/// Reads comma-separated records as editors and spreadsheets save them: with any line ends, a
/// byte order mark, blank lines and quoted cells.
class CsvReader {
 public:
  explicit CsvReader(std::istream& stream) : source_(*stream.rdbuf()) {}

  /// The next record's cells as written, quotes included; empty at the end of the file. Valid until
  /// the next call.
  const std::vector<std::string>& next_record();
  /// These two describe the record last returned.
  [[nodiscard]] std::int64_t line_number() const { return line_number_; }
  [[nodiscard]] bool lacks_line_end() const { return lacks_line_end_; }

 private:
  void read_line();

  std::streambuf& source_;
  std::vector<std::string> cells_;
  std::int64_t line_number_ = 0;
  bool lacks_line_end_ = false;
};

/// A cell without the spaces and quotes around it.
[[nodiscard]] std::string_view content_of(std::string_view cell);

}  // namespace vlasotile
