#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "io/hdf5.hpp"

// Dimension scales, by which xarray, netCDF and h5py know the axes of an array. They are written as
// the attributes of the "HDF5 Dimension Scale Specification", since some sites build HDF5 without
// the high-level library that has H5DS.

namespace vlasotile::hdf5 {

/// A dataset of two dimensions, and the datasets that hold the coordinates along each.
struct ScaledArray {
  std::string name;
  std::array<std::string, 2> axes;
};

/// Marks the axes as scales and attaches them. All datasets are in the root of `file`, and have no
/// scales yet.
void attach_scales(const Handle& file, const std::vector<ScaledArray>& arrays);

/// Whether `attach_scales` writes an attribute of this name.
[[nodiscard]] bool is_scale_attribute(std::string_view name);

/// The attributes that link an array and its scales. Their references hold only in their own file.
inline constexpr const char* scales_of_array = "DIMENSION_LIST";
inline constexpr const char* arrays_of_scale = "REFERENCE_LIST";

}  // namespace vlasotile::hdf5
