#include "io/resume_csv.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <optional>
#include <utility>

#include "case/refusal.hpp"
#include "diagnostics/row.hpp"

namespace vlasotile {
namespace {

using Append = std::function<void(std::string_view)>;

/// A cell without the spaces and quotes around it.
std::string_view content_of(std::string_view cell) { return case_file::trimmed(cell, " \t\""); }

/// Reads comma-separated records as editors and spreadsheets save them: with any line ends, a
/// byte order mark, blank lines and quoted cells.
class CsvReader {
 public:
  explicit CsvReader(std::istream& stream) : source_(*stream.rdbuf()) {}

  /// The next record's cells as written, quotes included; empty at the end of the file. Valid until
  /// the next call.
  const std::vector<std::string>& next_record() {
    for (;;) {
      read_line();
      if (cells_.size() > 1 || !content_of(cells_.front()).empty()) return cells_;
      cells_.clear();
      if (lacks_line_end_) return cells_;
    }
  }

  /// These two describe the record last returned.
  [[nodiscard]] std::int64_t line_number() const { return line_number_; }
  [[nodiscard]] bool lacks_line_end() const { return lacks_line_end_; }

 private:
  void read_line() {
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

  std::streambuf& source_;
  std::vector<std::string> cells_;
  std::int64_t line_number_ = 0;
  bool lacks_line_end_ = false;
};

/// A program that reads every cell as a float saves step 10 as 10.0 or 1e+01.
std::optional<Step> step_in(std::string_view cell) {
  const std::string_view text = content_of(cell);
  double step = -1;
  const char* const end = std::from_chars(text.data(), text.data() + text.size(), step).ptr;
  const bool is_step = step >= 0 && step < 0x1p53 && step == std::floor(step);
  if (end != text.data() + text.size() || !is_step) return std::nullopt;
  return static_cast<Step>(step);
}

/// Copies the rows of an old file into the columns of a new one.
class RowCopier {
 public:
  RowCopier(const std::filesystem::path& path, std::vector<std::string> columns)
      : path_(path),
        stream_(path, std::ios::binary),
        reader_(stream_),
        columns_(std::move(columns)),
        own_columns_(columns_.size()) {
    if (!stream_ && entry_exists(path)) fail("it cannot be read", "check its permissions");
  }

  OldRows copy(Step kept_through, const Append& append) {
    try {
      read_header();
      text_ = fmt::format("{}\n", fmt::join(columns_, ","));
      for (;;) {
        const std::vector<std::string>& cells = reader_.next_record();
        if (cells.empty()) break;
        take_row(cells, kept_through);
        if (text_.size() > std::size_t{1} << 20) append(std::exchange(text_, {}));
      }
    } catch (const std::ios_base::failure&) {
      fail("it cannot be read", "check its disk");
    }
    append(text_);
    return old_;
  }

 private:
  void read_header() {
    const std::vector<std::string>& header = reader_.next_record();
    for (const std::string& cell : header) old_.columns.emplace_back(content_of(cell));
    if (header.empty()) return;
    step_cell_ = std::ranges::find(old_.columns, columns_.front()) - old_.columns.begin();
    if (step_cell_ == header.size()) refuse_header(header.front());
    for (std::size_t cell = 0; cell < header.size(); ++cell) {
      const std::string& name = old_.columns[cell];
      const auto own = std::span(columns_).first(own_columns_);
      std::size_t place = std::ranges::find(own, name) - own.begin();
      if (place == own_columns_) {
        place = columns_.size();
        columns_.push_back(header[cell]);
        ++old_.extra_columns;
        if (!is_optional_column(name)) user_columns_.push_back(cell);
      }
      if (!name.empty() && std::ranges::count(old_.columns, name) > 1) {
        fail(fmt::format("it has two columns named \"{}\"", name), "rename one");
      }
      places_.push_back(place);
    }
  }

  [[noreturn]] void refuse_header(const std::string& first_cell) const {
    if (first_cell.find('\0') != std::string::npos) fail("it is UTF-16 text", "save it as UTF-8");
    if (first_cell.find_first_of(";\t") != std::string::npos) {
      fail("its cells are separated by semicolons or tabs",
           "save it with commas and decimal points");
    }
    fail(fmt::format("its first line names no column \"{}\"", columns_.front()),
         "put the header back there");
  }

  void take_row(const std::vector<std::string>& cells, Step kept_through) {
    const bool is_whole = cells.size() == places_.size();
    const std::optional<Step> step = is_whole ? step_in(cells[step_cell_]) : std::nullopt;
    if (!step) return take_other_line(cells, kept_through);
    if (*step <= old_.last) {
      fail(
          fmt::format("line {} has step {} after step {}", reader_.line_number(), *step, old_.last),
          "sort its rows by step, one for each");
    }
    if (old_.first < 0) old_.first = *step;
    old_.last = *step;
    if (*step > kept_through) {
      for (const std::size_t cell : user_columns_) {
        const std::string_view content = content_of(cells[cell]);
        old_.tail_has_additions |= !content.empty() && content != "nan";
      }
      return;
    }
    old_.last_kept = *step;
    std::vector<std::string_view> row(columns_.size(), "nan");
    for (std::size_t cell = 0; cell < cells.size(); ++cell) row[places_[cell]] = cells[cell];
    text_ += fmt::format("{}\n", fmt::join(row, ","));
  }

  void take_other_line(const std::vector<std::string>& cells, Step kept_through) {
    // A kill cuts the last row off, and a lost node may leave zeros in its place.
    const bool was_cut_off = reader_.lacks_line_end() && cells.size() < places_.size() &&
                             (step_in(cells.front()) || cells.front().starts_with('\0'));
    if (was_cut_off) return;
    if (old_.last >= kept_through) {
      old_.tail_has_additions = true;
      return;
    }
    const std::string fault =
        cells.size() == places_.size()
            ? "no whole number as its step"
            : fmt::format("{} cells for {} columns", cells.size(), places_.size());
    fail(fmt::format("line {} has {}", reader_.line_number(), fault), "mend that line");
  }

  [[noreturn]] void fail(std::string_view cause, std::string_view remedy) const {
    throw cannot_resume(path_, cause, remedy);
  }

  std::filesystem::path path_;
  std::ifstream stream_;
  CsvReader reader_;
  /// The new header: the run's own columns, and then the extra old ones.
  std::vector<std::string> columns_;
  std::size_t own_columns_;
  /// For each old column, its index in `columns_`.
  std::vector<std::size_t> places_;
  /// Indices of the old columns that a user has added.
  std::vector<std::size_t> user_columns_;
  std::size_t step_cell_ = 0;
  OldRows old_;
  std::string text_;
};

}  // namespace

OldRows scan_csv(const std::filesystem::path& path, Step kept_through) {
  return RowCopier(path, {"step"}).copy(kept_through, [](std::string_view) {});
}

OldRows resume_csv(const std::filesystem::path& path, std::vector<std::string> columns,
                   Step kept_through, Step last_step, SetAside& aside) {
  OldRows old;
  write_file_atomically(path, [&](File& copy) {
    old = RowCopier(path, std::move(columns)).copy(kept_through, [&](std::string_view text) {
      copy.append(text);
    });
    if (old.last > last_step) {
      aside.keep_copy(path, fmt::format("has rows up to step {}, past this run's end", old.last));
    } else if (old.tail_has_additions) {
      aside.keep_copy(path, "has cells past the checkpoint that this run does not write");
    }
  });
  return old;
}

}  // namespace vlasotile
