#include "io/initial_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>

#include "case/refusal.hpp"
#include "io/hdf5_read.hpp"
#include "io/seal.hpp"

namespace vlasotile {
namespace {

using case_file::refuse;
using hdf5::Handle;

void require_plain_file(const InitialFile& given) {
  const std::string name = given.path.string();
  std::error_code error;
  // Opening a pipe would wait for a writer.
  if (!std::filesystem::is_regular_file(given.path, error) || !std::ifstream(given.path)) {
    refuse(given.origin,
           fmt::format("cannot read {}: {}; name an HDF5 file, relative to the case file", name,
                       error ? error.message() : "it is not a readable file"));
  }
  if (has_seal(given.path)) {
    refuse(given.origin, name +
                             " is a checkpoint, whose f may still be owed a kick; name a "
                             "snapshot, or go on from it with --restart");
  }
}

std::string choose_dataset(const Handle& file, const Species& species, const InitialFile& given) {
  if (!given.dataset.empty() && hdf5::is_matrix(file, given.dataset)) return given.dataset;
  std::vector<std::string> matrices = hdf5::find_matrices(file);
  const auto is_wanted = [&](const std::string& path) {
    if (given.dataset.empty()) return path.ends_with('/' + species.name + "_f");
    return path.ends_with(given.dataset.starts_with('/') ? given.dataset : '/' + given.dataset);
  };
  if (std::ranges::count_if(matrices, is_wanted) == 1) {
    return *std::ranges::find_if(matrices, is_wanted);
  }
  if (matrices.size() == 1 && given.dataset.empty()) return matrices.front();
  if (matrices.empty()) {
    refuse(given.origin, given.path.string() +
                             " holds no two-dimensional array of floating-point "
                             "numbers; store f as one, indexed [v][x]");
  }
  if (constexpr std::size_t shown = 6; matrices.size() > shown) {
    matrices.resize(shown);
    matrices.back() = "another";
  }
  refuse(given.origin,
         fmt::format("{} holds {}; set initial_dataset to {}", given.path.string(),
                     given.dataset.empty() ? "several arrays"
                                           : "no one array " + case_file::in_quotes(given.dataset),
                     case_file::listed(matrices, " or ")));
}

bool has_text_attribute(const Handle& dataset, const char* attribute, std::string_view text) {
  return hdf5::has_attribute(dataset, attribute) &&
         hdf5::text_attribute(dataset, attribute) == text;
}

/// Only labels can tell that a square array is transposed. In openPMD's Fortran order they are
/// listed from the fastest index to the slowest.
bool is_labelled_x_first(const Handle& dataset) {
  return has_text_attribute(dataset, "axisLabels", "x") &&
         !has_text_attribute(dataset, "dataOrder", "F");
}

void require_shape(const Handle& dataset, const std::string& origin, const Axis& x, const Axis& v) {
  const std::vector<hsize_t> shape = hdf5::shape_of(dataset);
  const std::vector<hsize_t> wanted{static_cast<hsize_t>(v.points), static_cast<hsize_t>(x.points)};
  const bool transposed = shape == std::vector{wanted[1], wanted[0]} &&
                          (shape != wanted || is_labelled_x_first(dataset));
  if (shape == wanted && !transposed) return;
  refuse(origin,
         fmt::format("the array's shape is [{}][{}], and the case needs [v][x] = [{}][{}]; {}",
                     shape[0], shape[1], wanted[0], wanted[1],
                     transposed ? "it is transposed, so store it with x as the last index"
                                : "change space.points and v_points, or the array"));
}

/// Compares the grid with the dataset's openPMD attributes, if it has them.
void require_same_grid(const Handle& dataset, const std::string& origin, const Axis& x,
                       const Axis& v) {
  for (const char* name : {"gridGlobalOffset", "gridSpacing"}) {
    if (!hdf5::has_attribute(dataset, name)) return;
  }
  if (has_text_attribute(dataset, "dataOrder", "F")) return;
  const std::vector<double> offsets = hdf5::numbers_attribute(dataset, "gridGlobalOffset");
  const std::vector<double> spacings = hdf5::numbers_attribute(dataset, "gridSpacing");
  const std::array axes{v, x};
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const Axis& axis = axes[index];
    if (index >= std::min(offsets.size(), spacings.size())) return;
    const double min = offsets[index];
    const double max = min + spacings[index] * axis.points;
    if (std::abs(min - axis.min) + std::abs(max - axis.max) > 1e-6 * axis.length()) {
      refuse(origin, fmt::format("the array lies on another grid; set {} = [{:.14g}, {:.14g}]",
                                 index == 0 ? "v_range" : "space.range", min, max));
    }
  }
}

ReadDistribution open_initial_file(const Axis& x, const Species& species,
                                   const InitialFile& given) {
  require_plain_file(given);
  const hdf5::QuietErrors quiet;
  try {
    const Handle file = hdf5::open_for_reading(given.path);
    const std::string name = choose_dataset(file, species, given);
    const std::string origin = fmt::format("{}: {} in {}", given.origin, name, given.path.string());
    Handle dataset = hdf5::open_dataset(file, name);
    require_shape(dataset, origin, x, species.v);
    require_same_grid(dataset, origin, x, species.v);
    return hdf5::reader_of(std::move(dataset), origin);
  } catch (const hdf5::Error& error) {
    refuse(given.origin, fmt::format("cannot read {}: {}; name a whole HDF5 file",
                                     given.path.string(), error.what()));
  }
}

}  // namespace

InitialCondition open_initial_files(const Case& setup) {
  InitialCondition initial;
  for (const Species& species : setup.species) {
    const std::optional<InitialFile>& file = species.initial_file;
    initial.f.push_back(file ? open_initial_file(setup.x, species, *file) : nullptr);
  }
  return initial;
}

}  // namespace vlasotile
