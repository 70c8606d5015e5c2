#include "io/csv_reader.hpp"

#include "case/refusal.hpp"

namespace vlasotile {

const std::vector<std::string>& CsvReader::next_record() {
  for (;;) {
    read_line();
    if (cells_.size() > 1 || !content_of(cells_.front()).empty()) return cells_;
    cells_.clear();
    if (lacks_line_end_) return cells_;
  }
}

void CsvReader::read_line() {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  ++line_number_;
  cells_.assign(1, {});
  bool is_quoted = false;
  int next = source_.sbumpc();
  for (; next != EOF && (is_quoted || (next != '\n' && next != '\r')); next = source_.sbumpc()) {
    std::string& cell = cells_.back();
    // A quote inside an unquoted cell is a plain character. A doubled quote closes and reopens.
    if (next == '"' && (cell.empty() || cell.front() == '"')) is_quoted = !is_quoted;
    if (next == ',' && !is_quoted) {
      cells_.emplace_back();
      continue;
    }
    cell += static_cast<char>(next);
    if (line_number_ == 1 && cell == byte_order_mark) cell.clear();
  }
  if (next == '\r' && source_.sgetc() == '\n') source_.sbumpc();
  lacks_line_end_ = next == EOF;
}

std::string_view content_of(std::string_view cell) { return case_file::trimmed(cell, " \t\""); }

}  // namespace vlasotile
