#include "io/distributed_array.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <vector>

#include "base/errors.hpp"
#include "comm/transfers.hpp"

// Two-phase writing (Thakur, Gropp and Lusk, "Data sieving and collective I/O in ROMIO"). The array
// is cut into blocks. The ranks that hold part of a block send their pieces to one writer among
// them, chosen round-robin. MPI-IO has the same scheme, but on a full disk its collective write can
// hang, or drop data without an error.

namespace vlasotile {
namespace {

static_assert(std::endian::native == std::endian::little, "f is written as it lies in memory");

constexpr std::int64_t block_points = (std::int64_t{1} << 20) / sizeof(double);
/// The largest block: a full block with the array's short first and last parts joined to it.
constexpr std::int64_t most_block_points = 3 * block_points;

/// Consecutive points of the array, in row order.
struct Block {
  std::int64_t first = 0;
  std::int64_t points = 0;
  /// The end of a row, whole rows, and the start of a row. Any may be empty.
  std::array<Box, 3> boxes;

  [[nodiscard]] std::int64_t points_in(const Box& share) const {
    std::int64_t count = 0;
    for (const Box& box : boxes) count += intersect(box, share).points();
    return count;
  }
};

/// Cuts an array at the file's multiples of 1 MiB, which are the bounds of Lustre's stripes and
/// locks. The shorter parts at the two ends join their neighbours.
class Blocks {
 public:
  Blocks(const Box& array, std::int64_t file_offset)
      : columns_(array.x.size()),
        points_(array.points()),
        lead_((block_points - file_offset / std::int64_t{sizeof(double)} % block_points) %
              block_points),
        count_(std::max<std::int64_t>(1, (points_ - lead_) / block_points)) {}

  [[nodiscard]] std::int64_t index_at(int column, int row) const {
    return std::clamp<std::int64_t>((row * columns_ + column - lead_) / block_points, 0,
                                    count_ - 1);
  }

  [[nodiscard]] Block operator[](std::int64_t index) const {
    const std::int64_t first = index == 0 ? 0 : lead_ + index * block_points;
    const std::int64_t end = index == count_ - 1 ? points_ : lead_ + (index + 1) * block_points;
    const auto row = [&](std::int64_t point) { return static_cast<int>(point / columns_); };
    const auto column = [&](std::int64_t point) { return static_cast<int>(point % columns_); };
    const auto width = static_cast<int>(columns_);
    const Interval first_row{row(first), row(first) + 1};
    Block block{first, end - first, {}};
    if (row(first) == row(end)) {
      block.boxes[0] = {{column(first), column(end)}, first_row};
    } else {
      block.boxes = {Box{{column(first), width}, first_row},
                     Box{{0, width}, {first_row.hi, row(end)}},
                     Box{{0, column(end)}, {row(end), row(end) + 1}}};
    }
    return block;
  }

  /// Scatters `piece`, the packed part of `block` that lies in `share`, into the block's `values`.
  void place(const Block& block, const Box& share, const double* piece, double* values) const {
    for (const Box& box : block.boxes) {
      const Box part = intersect(box, share);
      for (int row = part.v.lo; !part.empty() && row < part.v.hi; ++row, piece += part.x.size()) {
        std::copy_n(piece, part.x.size(), values + (row * columns_ + part.x.lo - block.first));
      }
    }
  }

 private:
  std::int64_t columns_;
  std::int64_t points_;
  /// The points before the file's first multiple of 1 MiB.
  std::int64_t lead_;
  std::int64_t count_;
};

/// Collective.
std::vector<Box> shares_of_all_ranks(const Box& own, const Communicator& ranks) {
  const std::vector<int> bounds =
      ranks.all_gather(std::array{own.x.lo, own.x.hi, own.v.lo, own.v.hi});
  std::vector<Box> shares;
  for (std::size_t at = 0; at < bounds.size(); at += 4) {
    shares.push_back({{bounds[at], bounds[at + 1]}, {bounds[at + 2], bounds[at + 3]}});
  }
  return shares;
}

Box hull_of(const std::vector<Box>& shares) {
  Box whole;
  for (const Box& share : shares) whole = hull(whole, share);
  return whole;
}

/// Every rank takes its blocks in ascending order, and waits only for blocks that it has started.
/// So a rank can only wait for a rank that is further behind, and no deadlock can form.
class ArrayWriter {
 public:
  ArrayWriter(File& file, std::int64_t offset, const LocalDistribution& local,
              const Communicator& ranks)
      : file_(file),
        offset_(offset),
        local_(local),
        rank_(ranks.rank()),
        shares_(shares_of_all_ranks(local.box, ranks)),
        blocks_(hull_of(shares_), offset),
        capacity_(std::min(most_block_points, hull_of(shares_).points())),
        transfers_(ranks) {}

  void allocate() {
    pieces_ = std::make_unique_for_overwrite<double[]>(capacity_);
    joined_ = std::make_unique_for_overwrite<double[]>(capacity_);
  }

  void write_own_blocks() {
    const Box& own = local_.box;
    if (own.empty()) return;
    const std::int64_t last = blocks_.index_at(own.x.hi - 1, own.v.hi - 1);
    for (std::int64_t index = blocks_.index_at(own.x.lo, own.v.lo); index <= last; ++index) {
      const Block block = blocks_[index];
      if (block.points_in(own) == 0) continue;
      const std::vector<int> holders = holders_of(block);
      const std::int64_t turn = index % std::ssize(holders);
      start(block, holders, holders[turn]);
      // By now each holder has a block, and they all write at once.
      if (turn == std::ssize(holders) - 1) finish_started_blocks();
    }
    finish_started_blocks();
    failure_.rethrow_if_any();
  }

 private:
  /// A block that this rank writes. Its holders' pieces lie end to end at `pieces`.
  struct Gathering {
    Block block;
    std::vector<int> holders;
    const double* pieces;
  };

  [[nodiscard]] std::vector<int> holders_of(const Block& block) const {
    std::vector<int> holders;
    for (int rank = 0; rank < std::ssize(shares_); ++rank) {
      if (block.points_in(shares_[rank]) > 0) holders.push_back(rank);
    }
    return holders;
  }

  void start(const Block& block, const std::vector<int>& holders, int writer) {
    const std::int64_t needed = writer == rank_ ? block.points : block.points_in(local_.box);
    if (used_ + needed > capacity_) finish_started_blocks();
    if (writer != rank_) return transfers_.start_send(read_own_piece(block), writer);
    gatherings_.push_back({block, holders, &pieces_[used_]});
    for (const int holder : holders) {
      if (holder == rank_) {
        read_own_piece(block);
      } else {
        transfers_.start_receive(reserve_piece(block.points_in(shares_[holder])), holder);
      }
    }
  }

  std::span<double> reserve_piece(std::int64_t points) {
    const std::span<double> taken(&pieces_[used_], points);
    used_ += points;
    return taken;
  }

  std::span<double> read_own_piece(const Block& block) {
    const std::int64_t start = used_;
    for (const Box& box : block.boxes) {
      const Box part = intersect(box, local_.box);
      if (part.empty()) continue;
      const std::span<double> values = reserve_piece(part.points());
      failure_.attempt([&] { local_.read(part, values); });
    }
    return {&pieces_[start], static_cast<std::size_t>(used_ - start)};
  }

  void finish_started_blocks() {
    transfers_.wait();
    for (const Gathering& gathering : gatherings_) failure_.attempt([&] { write(gathering); });
    gatherings_.clear();
    used_ = 0;
  }

  void write(const Gathering& gathering) {
    const Block& block = gathering.block;
    const double* values = gathering.pieces;
    if (gathering.holders.size() > 1) {
      const double* piece = gathering.pieces;
      for (const int holder : gathering.holders) {
        blocks_.place(block, shares_[holder], piece, joined_.get());
        piece += block.points_in(shares_[holder]);
      }
      values = joined_.get();
    }
    file_.write_at(offset_ + block.first * std::int64_t{sizeof(double)},
                   std::as_bytes(std::span(values, block.points)));
  }

  File& file_;
  std::int64_t offset_;
  const LocalDistribution& local_;
  int rank_;
  std::vector<Box> shares_;
  Blocks blocks_;
  /// The points that each of the two buffers holds.
  std::int64_t capacity_;
  Transfers transfers_;
  std::unique_ptr<double[]> pieces_;
  std::unique_ptr<double[]> joined_;
  std::int64_t used_ = 0;
  std::vector<Gathering> gatherings_;
  /// A rank that has failed still sends and receives, since the other ranks wait for its messages.
  DeferredError failure_;
};

}  // namespace

void write_distributed_array(File& file, std::int64_t offset, const LocalDistribution& local,
                             const Communicator& ranks) {
  ArrayWriter writer(file, offset, local, ranks);
  ranks.run_and_share_errors([&] { writer.allocate(); });
  ranks.run_and_share_errors([&] { writer.write_own_blocks(); });
}

double distributed_write_bytes(double array_points) {
  return 2 * sizeof(double) * std::min<double>(most_block_points, array_points);
}

}  // namespace vlasotile
