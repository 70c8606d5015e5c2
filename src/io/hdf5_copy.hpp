#pragma once

#include <string>
#include <vector>

#include "io/hdf5.hpp"

// Carrying what a user has added to a file over into its next version.

namespace vlasotile::hdf5 {

[[nodiscard]] std::vector<std::string> link_names(const Handle& group);
[[nodiscard]] std::vector<std::string> attribute_names(const Handle& object);

/// Copies the links and attributes of the root of `from` that the root of `to` lacks, and the
/// attributes of the objects that both have. Returns false if some could not be copied, as an
/// attribute that refers to another object cannot.
[[nodiscard]] bool copy_missing(const Handle& from, const Handle& to);

}  // namespace vlasotile::hdf5
