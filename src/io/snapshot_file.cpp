#include "io/snapshot_file.hpp"

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "io/hdf5.hpp"
#include "io/result_files.hpp"
#include "io/shared_file.hpp"

namespace vlasotile {
namespace {

using hdf5::Handle;
using hdf5::set_attribute;

struct LabelledAxis {
  std::string label;
  Axis axis;
};
/// The slowest index first.
using Axes = std::vector<LabelledAxis>;

std::string distribution_name(const Species& species) { return species.name + "_f"; }

void describe_series(const Handle& file) {
  set_attribute(file, "openPMD", "1.1.0");
  set_attribute(file, "openPMDextension", std::uint32_t{0});
  set_attribute(file, "basePath", "/data/%T/");
  set_attribute(file, "meshesPath", "meshes/");
  set_attribute(file, "iterationEncoding", "fileBased");
  set_attribute(file, "iterationFormat", "data_%T.h5");
  set_attribute(file, "software", "vlasotile");
  set_attribute(file, "softwareVersion", VLASOTILE_VERSION);
  set_attribute(file, "comment", "Units are normalised; every unitSI is 1.");
}

void describe_mesh(const Handle& mesh, const Axes& axes) {
  std::vector<std::string> labels;
  std::vector<double> spacings;
  std::vector<double> offsets;
  for (const auto& [label, axis] : axes) {
    labels.push_back(label);
    spacings.push_back(axis.spacing());
    offsets.push_back(axis.min);
  }
  constexpr std::array<double, 7> dimensionless{};
  set_attribute(mesh, "geometry", "cartesian");
  set_attribute(mesh, "dataOrder", "C");
  set_attribute(mesh, "axisLabels", labels);
  set_attribute(mesh, "gridSpacing", spacings);
  set_attribute(mesh, "gridGlobalOffset", offsets);
  set_attribute(mesh, "gridUnitSI", 1.0);
  set_attribute(mesh, "unitDimension", dimensionless);
  set_attribute(mesh, "timeOffset", 0.0);
}

void describe_component(const Handle& dataset, const Axes& axes) {
  constexpr double cell_centre = 0.5;
  set_attribute(dataset, "unitSI", 1.0);
  set_attribute(dataset, "position", std::vector<double>(axes.size(), cell_centre));
}

Handle write_profile(const Handle& parent, const std::string& name, const Axes& axes,
                     std::span<const double> values) {
  Handle dataset = hdf5::create_dataset(parent, name, {values.size()});
  describe_component(dataset, axes);
  hdf5::write_all(dataset, values);
  return dataset;
}

void lay_out_distribution(const Handle& meshes, const Axis& x, const Species& species) {
  const Axes phase_space{{"v", species.v}, {"x", x}};
  const Handle f = hdf5::create_dataset(
      meshes, distribution_name(species),
      {static_cast<hsize_t>(species.v.points), static_cast<hsize_t>(x.points)});
  describe_mesh(f, phase_space);
  describe_component(f, phase_space);
  set_attribute(f, "charge", species.charge);
  set_attribute(f, "mass", species.mass);
}

/// Each has the left wall's value and then the right one's.
void describe_walls(const Handle& meshes, const Axis& box, const PerSide<WallValues>& walls) {
  const auto& [left, right] = walls;
  set_attribute(meshes, "wallPosition", std::array{box.min, box.max});
  set_attribute(meshes, "wallPotential", std::array{left.potential, right.potential});
  set_attribute(meshes, "wallField", std::array{left.field, right.field});
}

/// `box` is the x axis before any stride.
void lay_out_snapshot(const Handle& file, const Case& setup, const Axis& box,
                      const Snapshot& snapshot) {
  describe_series(file);
  const Handle iteration =
      hdf5::create_group(hdf5::create_group(file, "data"), std::to_string(snapshot.step));
  set_attribute(iteration, "time", setup.time.at(snapshot.step));
  set_attribute(iteration, "dt", setup.time.dt);
  set_attribute(iteration, "timeUnitSI", 1.0);

  const Handle meshes = hdf5::create_group(iteration, "meshes");
  const Axes space{{"x", setup.x}};
  // A vector mesh is a group of components; a scalar mesh is its own only component.
  const Handle field = hdf5::create_group(meshes, "E");
  describe_mesh(field, space);
  write_profile(field, "x", space, snapshot.field);
  describe_mesh(write_profile(meshes, "phi", space, snapshot.potential), space);
  if (setup.boltzmann) {
    describe_mesh(write_profile(meshes, "boltzmann_density", space, snapshot.boltzmann_density),
                  space);
  }
  if (setup.walls) describe_walls(meshes, box, snapshot.walls);
  for (std::size_t s = 0; s < setup.species.size(); ++s) {
    const Species& species = setup.species[s];
    describe_mesh(write_profile(meshes, species.name + "_density", space, snapshot.density[s]),
                  space);
    lay_out_distribution(meshes, setup.x, species);
  }
}

/// A profile for each density, E and phi, and ample room for the metadata that goes with each.
std::int64_t layout_bytes(const Case& setup) {
  constexpr std::int64_t metadata_bytes = std::int64_t{16} << 10;
  return (std::ssize(setup.species) + (setup.boltzmann ? 3 : 2)) *
         (setup.x.points * std::int64_t{sizeof(double)} + metadata_bytes);
}

int kept_below(int index, int stride) { return (index + stride - 1) / stride; }

Interval kept_in(Interval indices, int stride) {
  return {kept_below(indices.lo, stride), kept_below(indices.hi, stride)};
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

void keep_every_nth_point(Case& setup, Snapshot& snapshot) {
  const std::array<int, 2> stride = setup.output.snapshot_stride;
  if (stride == std::array{1, 1}) return;
  setup.x = strided_axis(setup.x, stride[0]);
  for (Species& species : setup.species) species.v = strided_axis(species.v, stride[1]);
  for (LocalDistribution& f : snapshot.f) f = every_nth(f, stride);
  for (std::vector<double>& density : snapshot.density) density = every_nth(density, stride[0]);
  snapshot.field = every_nth(snapshot.field, stride[0]);
  snapshot.boltzmann_density = every_nth(snapshot.boltzmann_density, stride[0]);
  snapshot.potential = every_nth(snapshot.potential, stride[0]);
}

}  // namespace

void write_snapshot(const std::filesystem::path& output_folder, Case setup, Snapshot snapshot,
                    const Communicator& ranks,
                    const std::function<void(const std::filesystem::path&)>& before_rename) {
  const Axis box = setup.x;
  keep_every_nth_point(setup, snapshot);
  SharedFileContents contents;
  contents.lay_out = [&](const Handle& file) { lay_out_snapshot(file, setup, box, snapshot); };
  contents.layout_bytes = layout_bytes(setup);
  for (std::size_t s = 0; s < setup.species.size(); ++s) {
    contents.arrays.push_back({distribution_path(snapshot.step, setup.species[s]), &snapshot.f[s]});
  }
  if (before_rename) {
    contents.finish = [&](const std::filesystem::path& written, std::span<const std::int64_t>) {
      ranks.on_root([&] { before_rename(written); });
    };
  }
  write_shared_file(snapshot_files.path(output_folder, snapshot.step), contents, ranks);
}

Axis strided_axis(const Axis& axis, int stride) {
  if (stride == 1) return axis;
  const int points = kept_below(axis.points, stride);
  const double min = axis.centre(0) - stride * axis.spacing() / 2;
  return {min, min + axis.spacing() * stride * points, points};
}

std::string distribution_path(Step step, const Species& species) {
  return fmt::format("/data/{}/meshes/{}", step, distribution_name(species));
}

}  // namespace vlasotile
