#include "io/diagnostics_file.hpp"

#include <array>
#include <charconv>
#include <cstddef>

namespace vlasotile {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{64} << 10;
constexpr std::chrono::milliseconds write_interval{500};

/// The shortest digits that read back as `number`, in any locale.
template <typename Number>
void append_number(std::string& text, Number number) {
  std::array<char, 32> digits{};
  char* const first = digits.data();
  text.append(first, std::to_chars(first, first + digits.size(), number).ptr - first);
}

}  // namespace

DiagnosticsFile::DiagnosticsFile(const std::filesystem::path& path, const Case& setup,
                                 Step kept_through, SetAside& aside)
    : setup_(setup),
      aside_(aside),
      old_rows_(resume_csv(path, column_names(setup), kept_through, setup.time.steps, aside)),
      file_(path, File::Mode::existing),
      written_(digest_of_file()),
      last_write_(std::chrono::steady_clock::now()) {
  buffer_.reserve(2 * buffer_bytes);
}

DiagnosticsFile::~DiagnosticsFile() {
  try {
    write_buffer();
  } catch (...) {  // NOLINT(bugprone-empty-catch): a destructor has nobody to tell.
  }
}

void DiagnosticsFile::append(const Diagnostics& row) {
  if (row.step <= old_rows_.last_kept) return;
  append_number(buffer_, row.step);
  for_each_value(setup_, row, [&](double value) {
    buffer_ += ',';
    append_number(buffer_, value);
  });
  for (int column = 0; column < old_rows_.extra_columns; ++column) buffer_ += ",nan";
  buffer_ += '\n';

  // The first step goes out at once, since a slow run's next row may be far off.
  if (row.step == 0 || buffer_.size() >= buffer_bytes ||
      std::chrono::steady_clock::now() - last_write_ >= write_interval) {
    write_buffer();
  }
}

void DiagnosticsFile::flush() {
  write_buffer();
  file_.sync();
}

void DiagnosticsFile::Digest::add(std::string_view bytes) {
  // A local copy stays in registers; the members would not, since `bytes` could alias them.
  Digest next{length + std::ssize(bytes), sum, sum_of_sums};
  for (const char byte : bytes) {
    next.sum += static_cast<unsigned char>(byte);
    next.sum_of_sums += next.sum;
  }
  *this = next;
}

DiagnosticsFile::Digest DiagnosticsFile::digest_of_file() const {
  Digest digest;
  file_.read_in_chunks([&](std::string_view part) { digest.add(part); });
  return digest;
}

void DiagnosticsFile::require_unchanged() const {
  if (digest_of_file() != written_) throw changed_in_place(file_.path());
}

void DiagnosticsFile::write_buffer() {
  if (file_.size() != written_.length) throw changed_in_place(file_.path());
  file_.append(buffer_);
  written_.add(buffer_);
  buffer_.clear();
  last_write_ = std::chrono::steady_clock::now();
}

}  // namespace vlasotile
