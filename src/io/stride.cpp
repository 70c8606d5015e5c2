#include "io/stride.hpp"

namespace vlasotile {
namespace {

int kept_below(int index, int stride) { return (index + stride - 1) / stride; }

Interval kept_in(Interval indices, int stride) {
  return {kept_below(indices.lo, stride), kept_below(indices.hi, stride)};
}

}  // namespace

Axis every_nth(const Axis& axis, int stride) {
  if (stride == 1) return axis;
  const int points = kept_below(axis.points, stride);
  const double min = axis.centre(0) - stride * axis.spacing() / 2;
  return {min, min + axis.spacing() * stride * points, points};
}

std::vector<double> every_nth(std::span<const double> values, int stride) {
  std::vector<double> kept;
  for (std::size_t index = 0; index < values.size(); index += stride) kept.push_back(values[index]);
  return kept;
}

LocalDistribution every_nth(const LocalDistribution& f, std::array<int, 2> stride) {
  const Box kept{kept_in(f.box.x, stride[0]), kept_in(f.box.v, stride[1])};
  return {kept, [=](const Box& part, std::span<double> values) {
            const Interval columns{part.x.lo * stride[0], (part.x.hi - 1) * stride[0] + 1};
            std::vector<double> line(columns.size());
            auto next = values.begin();
            for (int row = part.v.lo; row < part.v.hi; ++row) {
              f.read({columns, {row * stride[1], row * stride[1] + 1}}, line);
              for (std::size_t x = 0; x < line.size(); x += stride[0]) *next++ = line[x];
            }
          }};
}

}  // namespace vlasotile
