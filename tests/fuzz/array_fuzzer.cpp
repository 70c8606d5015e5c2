// A libFuzzer target. An input is a .npy file or a classic netCDF file. Either it is refused with
// an arrays::Error, or no byte outside it is read, and a part of an array is that part of the
// whole.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "base/errors.hpp"
#include "io/arrays/placement.hpp"
#include "io/arrays/raw_arrays.hpp"

namespace vlasotile::arrays {
namespace {

void check_parts(const ReadDistribution& read, int columns, int rows) {
  std::vector<double> whole(static_cast<std::size_t>(columns) * rows);
  read({{0, columns}, {0, rows}}, whole);
  const Box corner{{columns / 2, columns}, {rows / 3, rows}};
  std::vector<double> part(corner.points());
  read(corner, part);
  auto next = part.begin();
  for (int row = corner.v.lo; row < rows; ++row) {
    for (int column = corner.x.lo; column < columns; ++column) {
      if (*next++ != whole[row * columns + column]) throw std::logic_error("a part differs");
    }
  }
}

/// Tries the array on the grids that its shape suggests, whose cell centres are 0, 1, 2, ...
void check_array(const Listing& file, const StoredArray& array) {
  std::vector<int> points{1, 1};
  for (const int dimension : array.long_dimensions()) {
    points.push_back(static_cast<int>(std::clamp<std::int64_t>(array.shape[dimension], 1, 64)));
  }
  const int one = points.end()[-1];
  const int other = points.end()[-2];
  for (const auto& grid : {std::pair{one, other}, std::pair{other, one}}) {
    const Axis x{-0.5, grid.first - 0.5, grid.first};
    Species species;
    species.v = {-0.5, grid.second - 0.5, grid.second};
    succeeds<Error>([&] {
      check_parts(place_on_grid(file, array, x, species).read, x.points, species.v.points);
    });
  }
}

}  // namespace
}  // namespace vlasotile::arrays

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace vlasotile::arrays;
  const Bytes bytes{
      static_cast<std::int64_t>(size), [=](std::int64_t offset, std::span<std::byte> part) {
        if (offset < 0 || offset + part.size() > size)
          throw std::logic_error("a read outside the file");
        std::ranges::copy(std::as_bytes(std::span(data + offset, part.size())), part.begin());
      }};
  vlasotile::succeeds<Error>([&] {
    const Listing file = size > 0 && data[0] == 'C' ? list_classic_netcdf(bytes) : list_npy(bytes);
    for (const StoredArray& array : file) check_array(file, array);
  });
  return 0;
}
