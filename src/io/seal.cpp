#include "io/seal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <span>
#include <string>
#include <vector>

#include "base/array_reductions.hpp"
#include "io/file.hpp"

namespace vlasotile {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view header_opening = "vlasotile checkpoint\nformat ";
constexpr std::int64_t block_words = 1 << 17;

std::string header_of(const fs::path& path) {
  std::string header = read_file(path, seal_bytes).value_or("");
  header.resize(seal_bytes);
  return header;
}

/// This rank's part of the hash; blocks are dealt round-robin. Unreadable bytes count as zeros.
std::uint64_t hash_of_share(const fs::path& path, std::int64_t bytes, const Communicator& ranks,
                            const InspectWords& inspect) {
  const std::int64_t words = (bytes - seal_bytes + 7) / 8;
  std::ifstream file(path, std::ios::binary);
  std::vector<double> block;
  std::uint64_t sum = 0;
  for (std::int64_t first = ranks.rank() * block_words; first < words;
       first += ranks.size() * block_words) {
    block.assign(std::min(block_words, words - first), 0);
    file.seekg(seal_bytes + 8 * first);
    file.read(reinterpret_cast<char*>(block.data()), 8 * std::ssize(block));
    sum += hash_of(block, first);
    if (inspect) inspect(seal_bytes + 8 * first, block);
  }
  return sum;
}

/// Collective.
std::string header_for(const fs::path& path, int format, const Communicator& ranks,
                       const InspectWords& inspect = {}) {
  std::error_code unreadable;
  const std::uint64_t size = fs::file_size(path, unreadable);
  const auto bytes =
      static_cast<std::int64_t>(ranks.sum(ranks.is_root() && !unreadable ? size : 0));
  const std::uint64_t seal =
      ranks.sum(hash_of_share(path, bytes, ranks, inspect)) +
      hash_of(std::array<double, 2>{static_cast<double>(bytes), 1.0 * format}, -2);
  std::string header = fmt::format("{}{}\nseal {:016x}\n", header_opening, format, seal);
  header.resize(seal_bytes);
  return header;
}

}  // namespace

void seal_file(const fs::path& path, int format, const Communicator& ranks,
               const InspectWords& inspect) {
  const std::string header = header_for(path, format, ranks, inspect);
  ranks.on_root(
      [&] { File(path, File::Mode::existing).write_at(0, std::as_bytes(std::span(header))); });
}

std::optional<int> sealed_format(const fs::path& path, const Communicator& ranks) {
  ranks.run_and_share_errors([&] {
    if (std::ifstream(path).is_open()) return;
    throw InputError(
        fmt::format("cannot read {}: {}; check its permissions, and that every rank sees its disk",
                    path.string(), std::generic_category().message(errno)));
  });
  const std::string header = ranks.broadcast(ranks.is_root() ? header_of(path) : "");
  int format = 0;
  std::from_chars(header.data() + header_opening.size(), header.data() + header.size(), format);
  if (format < 1 || header != header_for(path, format, ranks)) return std::nullopt;
  return format;
}

bool has_seal(const fs::path& path) { return header_of(path).starts_with(header_opening); }

}  // namespace vlasotile
