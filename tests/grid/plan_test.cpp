#include "grid/plan.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "tests/grid/generators.hpp"

namespace vlasotile {
namespace {

/// The plans of all ranks for one stage.
struct Stage {
  Tiling tiling;
  Reach reach;
  OwnerMap owners;
  std::vector<Plan> plans;
};

Stage stage_of(const Tiling& tiling, const Reach& reach, const OwnerMap& owners,
               Messages grouping) {
  Stage stage{tiling, reach, owners, {}};
  for (int rank = 0; rank < owners.ranks(); ++rank) {
    stage.plans.push_back(make_plan(tiling, owners, reach, grouping, rank));
  }
  return stage;
}

Stage any_stage(Messages grouping) {
  const Tiling tiling = any_tiling();
  const Reach reach = any_reach(tiling);
  return stage_of(tiling, reach, any_owners(tiling, reach, 7), grouping);
}

Stage any_stage() { return any_stage(any_bool() ? Messages::per_piece : Messages::per_rank); }

/// Feet less than a cell from their heads, either way.
Reach small_step(const Tiling& tiling, int degree) {
  Reach reach{stencil_of(degree), {}};
  for (const AxisTiling& v : tiling.v) {
    reach.species.push_back(
        {std::vector(v.tiles(), offsets_between(-0.5, 0.5, tiling.x, reach.stencil)),
         offsets_between(-0.5, 0.5, v, reach.stencil)});
  }
  return reach;
}

template <typename Visit>
void for_each_window(const Stage& stage, Visit visit) {
  for (int rank = 0; rank < stage.owners.ranks(); ++rank) {
    const std::vector<TileKey> tiles = stage.owners.tiles_of(rank);
    const std::vector<Window>& windows = stage.plans[rank].windows;
    RC_ASSERT(windows.size() == tiles.size());
    for (int index = 0; index < std::ssize(tiles); ++index) {
      visit(rank, tiles[index], windows[index]);
    }
  }
}

Box cells_of(const Window& window, int piece) {
  return {window.x[piece % window.x.size()].cells, window.v[piece / window.x.size()].cells};
}

/// Distinct for every point, and never 0.
int global_index(int species, int x, int v) { return 1 + x + 100 * (v + 100 * species); }

/// Row by row.
std::vector<int> values_of(const Stage& stage, int rank, TileKey tile, const Box& region) {
  RC_ASSERT(stage.owners.owner(tile) == rank && stage.tiling.box(tile).contains(region));
  std::vector<int> values;
  for (int v = region.v.lo; v < region.v.hi; ++v) {
    for (int x = region.x.lo; x < region.x.hi; ++x) {
      values.push_back(global_index(tile.species, x, v));
    }
  }
  return values;
}

/// Messages under way, by sender, receiver and tag.
using Mail = std::map<std::tuple<int, int, int>, std::vector<int>>;

/// Each tile packs what it supplies, as the solver's tiles do.
Mail send_all(const Stage& stage) {
  Mail mail;
  for (int rank = 0; rank < stage.owners.ranks(); ++rank) {
    const Plan& plan = stage.plans[rank];
    const std::vector<TileKey> tiles = stage.owners.tiles_of(rank);
    for (int index = 0; index < std::ssize(tiles); ++index) {
      for (const Supply supply : plan.supplies.at(index)) {
        const Message& message = plan.sends.at(supply.message);
        const Parcel& parcel = message.parcels.at(supply.parcel);
        RC_ASSERT(parcel.offset + parcel.region.points() <= message.values);
        std::vector<int>& buffer = mail[{rank, message.peer, message.tag}];
        buffer.resize(message.values);
        std::ranges::copy(values_of(stage, rank, tiles[index], parcel.region),
                          buffer.begin() + parcel.offset);
      }
    }
  }
  return mail;
}

/// What `rank` finds in a piece, row by row.
std::vector<int> read_piece(const Stage& stage, const Mail& mail, int rank, const Piece& piece) {
  if (piece.kind == Piece::Kind::zeros) return std::vector<int>(piece.region.points());
  if (piece.kind != Piece::Kind::remote) return values_of(stage, rank, piece.source, piece.region);
  const Message& message = stage.plans[rank].receives.at(piece.message);
  const Parcel& parcel = message.parcels.at(piece.parcel);
  const std::vector<int>& buffer = mail.at({message.peer, rank, message.tag});
  const Box& sent = parcel.region;
  std::vector<int> values;
  for (int v = piece.region.v.lo; v < piece.region.v.hi; ++v) {
    for (int x = piece.region.x.lo; x < piece.region.x.hi; ++x) {
      values.push_back(buffer.at(parcel.offset + (v - sent.v.lo) * sent.x.size() + x - sent.x.lo));
    }
  }
  return values;
}

RC_GTEST_PROP(Plan, PiecesCoverEachWindowExactlyOnce, ()) {
  const Stage stage = any_stage();
  for_each_window(stage, [&](int, TileKey tile, const Window& window) {
    const Box read = grow(stage.tiling.box(tile), stage.reach.offsets(tile.species, tile.row));
    std::vector<int> covers(read.points());
    for (int piece = 0; piece < std::ssize(window.pieces); ++piece) {
      const Box cells = cells_of(window, piece);
      RC_ASSERT(!cells.empty() && read.contains(cells));
      for (int v = cells.v.lo; v < cells.v.hi; ++v) {
        int* const row = &covers[(v - read.v.lo) * read.x.size()];
        for (int x = cells.x.lo; x < cells.x.hi; ++x) ++row[x - read.x.lo];
      }
    }
    RC_ASSERT(std::ranges::count(covers, 1) == read.points());
  });
}

/// Carries out the plan, and compares each window's cells with `index_at(species, x, row)`.
template <typename IndexAt>
void assert_windows_hold(const Stage& stage, IndexAt index_at) {
  const Mail mail = send_all(stage);
  for_each_window(stage, [&](int rank, TileKey tile, const Window& window) {
    const AxisTiling& v_axis = stage.tiling.v[tile.species];
    for (int piece = 0; piece < std::ssize(window.pieces); ++piece) {
      const Box cells = cells_of(window, piece);
      std::vector<int> expected;
      for (int v = cells.v.lo; v < cells.v.hi; ++v) {
        const int row = wrap(v, v_axis.points);
        for (int x = cells.x.lo; x < cells.x.hi; ++x)
          expected.push_back(v_axis.periodic || row == v ? index_at(tile.species, x, row) : 0);
      }
      // A mirror turns both axes around.
      if (!stage.tiling.x.periodic && window.x[piece % window.x.size()].mirrored)
        std::ranges::reverse(expected);
      RC_ASSERT(read_piece(stage, mail, rank, window.pieces[piece]) == expected);
    }
  });
}

RC_GTEST_PROP(Plan, CarriedOutItGivesEveryWindowCellItsGlobalIndex, ()) {
  const Stage stage = any_stage();
  assert_windows_hold(stage, [&](int species, int x, int row) {
    return global_index(species, wrap(x, stage.tiling.x.points), row);
  });
}

/// What lies at a cell of the box, of its mirror images or past an open wall.
int index_between_walls(const Tiling& tiling, int species, int x, int row) {
  const int points = tiling.x.points;
  if (x >= 0 && x < points) return global_index(species, x, row);
  const int side = x < 0 ? left_side : right_side;
  if (!tiling.mirrors[species][side]) return 0;
  return index_between_walls(tiling, species, 2 * points * side - 1 - x,
                             tiling.v[species].points - 1 - row);
}

RC_GTEST_PROP(Plan, BetweenWallsItGivesEveryWindowCellItsImage, ()) {
  Tiling tiling = any_tiling();
  tiling.x.periodic = false;
  while (tiling.mirrors.size() < tiling.v.size())
    tiling.mirrors.push_back({any_bool(), any_bool()});
  const Reach reach = any_reach(tiling);
  const Stage stage = stage_of(tiling, reach, any_owners(tiling, reach, 7),
                               any_bool() ? Messages::per_piece : Messages::per_rank);
  assert_windows_hold(stage, [&](int species, int x, int row) {
    return index_between_walls(tiling, species, x, row);
  });
}

bool same_parcel(const Parcel& a, const Parcel& b) {
  return a.source == b.source && a.region == b.region && a.offset == b.offset;
}

RC_GTEST_PROP(Plan, EverySendMatchesExactlyOneReceive, ()) {
  const Stage stage = any_stage();
  std::map<std::tuple<int, int, int>, const Message*> unmatched;
  for (int rank = 0; rank < stage.owners.ranks(); ++rank) {
    int order = 0;
    for (const Message& send : stage.plans[rank].sends) {
      RC_ASSERT(send.peer != rank && send.values > 0 && send.send_order == order);
      const bool tag_is_new = unmatched.insert({{rank, send.peer, send.tag}, &send}).second;
      RC_ASSERT(tag_is_new);
      ++order;
    }
  }
  for (int rank = 0; rank < stage.owners.ranks(); ++rank) {
    for (const Message& receive : stage.plans[rank].receives) {
      const auto match = unmatched.extract({receive.peer, rank, receive.tag});
      RC_ASSERT(!match.empty());
      const Message& send = *match.mapped();
      RC_ASSERT(send.values == receive.values && send.send_order == receive.send_order);
      RC_ASSERT(std::ranges::equal(send.parcels, receive.parcels, same_parcel));
    }
  }
  RC_ASSERT(unmatched.empty());
}

RC_GTEST_PROP(Plan, AWindowWaitsForJustTheMessagesAndTilesThatItReads, ()) {
  const Stage stage = any_stage();
  for_each_window(stage, [&](int, TileKey tile, const Window& window) {
    std::set<int> messages;
    std::set<int> tiles;
    for (const Piece& piece : window.pieces) {
      if (piece.kind == Piece::Kind::remote) messages.insert(piece.message);
      if (piece.kind == Piece::Kind::local && piece.source != tile) {
        tiles.insert(stage.owners.index_on_owner(piece.source));
      }
    }
    RC_ASSERT(std::ranges::is_permutation(window.receives, messages));
    RC_ASSERT(std::ranges::is_permutation(window.local_sources, tiles));
  });
}

RC_GTEST_PROP(Plan, TheInteriorIsThePointsThatReadOnlyTheirOwnTile, ()) {
  const Stage stage = any_stage();
  for_each_window(stage, [&](int, TileKey tile, const Window& window) {
    const Box own = stage.tiling.box(tile);
    const Box offsets = stage.reach.offsets(tile.species, tile.row);
    Box interior;
    for (int v = own.v.lo; v < own.v.hi; ++v) {
      for (int x = own.x.lo; x < own.x.hi; ++x) {
        const Box point{{x, x + 1}, {v, v + 1}};
        if (own.contains(grow(point, offsets))) interior = hull(interior, point);
      }
    }
    RC_ASSERT(interior.contains(window.interior) && window.interior.contains(interior));
  });
}

RC_GTEST_PROP(Plan, PerRankSendsOneMessageToAPeerAndNoMoreValuesThanPerPiece, ()) {
  const Stage per_rank = any_stage(Messages::per_rank);
  const Stage per_piece =
      stage_of(per_rank.tiling, per_rank.reach, per_rank.owners, Messages::per_piece);
  for (int rank = 0; rank < per_rank.owners.ranks(); ++rank) {
    const std::vector<Message>& merged = per_rank.plans[rank].sends;
    const std::vector<Message>& single = per_piece.plans[rank].sends;
    std::set<int> peers;
    for (const Message& message : single) {
      RC_ASSERT(message.parcels.size() == 1U && message.parcels[0].readers.size() == 1U);
      peers.insert(message.peer);
    }
    RC_ASSERT(merged.size() == peers.size());
    RC_ASSERT(total_values(merged) <= total_values(single));
  }
}

/// Where tile rows drift by different amounts, their windows form a staircase. Two steps of it stay
/// apart, and may overlap, if one rectangle around them would be the larger.
RC_GTEST_PROP(Plan, PerRankCarriesNoCellTwiceWhereAllRowsReachAlike, ()) {
  const Tiling tiling = any_tiling();
  Reach reach = any_reach(tiling);
  for (Reach::Species& species : reach.species) {
    std::ranges::fill(species.x, OffsetRange{species.x.front()});
  }
  const Stage stage = stage_of(tiling, reach, any_owners(tiling, reach, 7), Messages::per_rank);
  for (const auto& [route, values] : send_all(stage)) {
    RC_ASSERT(std::set<int>(values.begin(), values.end()).size() == values.size());
  }
}

RC_GTEST_PROP(Plan, ASmallStepGivesTheEightGhostPartsOfThePaper, ()) {
  const int degree = any_degree();
  const int ghosts = (degree + 1) / 2;
  const int width = any_int(ghosts, 12);
  const int height = any_int(ghosts, 12);
  const Tiling tiling{{3 * width, width, true}, {{3 * height, height, true}}};
  const Stage stage = stage_of(tiling, small_step(tiling, degree),
                               OwnerMap::blocks(tiling, RankGrid{3, 3}), Messages::per_piece);
  for_each_window(stage, [&](int rank, TileKey tile, const Window& window) {
    RC_ASSERT(window.pieces.size() == 9U);
    RC_ASSERT(stage.plans[rank].sends.size() == 8U && stage.plans[rank].receives.size() == 8U);
    for (int index = 0; index < 9; ++index) {
      const Piece& piece = window.pieces[index];
      const int right = index % 3 - 1;
      const int up = index / 3 - 1;
      const TileKey neighbour{0, wrap(tile.row + up, 3), wrap(tile.column + right, 3)};
      RC_ASSERT(piece.source == neighbour);
      RC_ASSERT(piece.kind == (neighbour == tile ? Piece::Kind::own : Piece::Kind::remote));
      RC_ASSERT(piece.region.x.size() == (right == 0 ? width : ghosts));
      RC_ASSERT(piece.region.v.size() == (up == 0 ? height : ghosts));
    }
  });
}

}  // namespace
}  // namespace vlasotile
