#pragma once

#include <string>
#include <vector>

#include "io/hdf5.hpp"

// Copies what a user has added to an HDF5 file into the file that replaces it.

namespace vlasotile::hdf5 {

[[nodiscard]] std::vector<std::string> link_names(const Handle& group);
[[nodiscard]] std::vector<std::string> attribute_names(const Handle& object);

/// Copies the root's links and attributes that `from` has and `to` lacks, and the missing
/// attributes of objects that both have. Returns false if some could not be copied, such as an
/// attribute that refers to another object.
[[nodiscard]] bool copy_missing(const Handle& from, const Handle& to);

}  // namespace vlasotile::hdf5
