#pragma once

#include <filesystem>

#include "io/arrays/stored_array.hpp"

namespace vlasotile {

/// The datasets of an HDF5 file, which is also what netCDF-4 and MATLAB 7.3 write. A link to a
/// group is followed only on the path `wanted`. Throws hdf5::Error if the file cannot be opened.
[[nodiscard]] arrays::Listing list_hdf5(const std::filesystem::path& path,
                                        const std::string& wanted);

/// The cause and the remedy, for an error that HDF5 met in a user's file.
[[nodiscard]] std::string explain_hdf5_error(const std::string& cause);

}  // namespace vlasotile
