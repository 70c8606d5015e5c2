#pragma once

#include <filesystem>
#include <functional>

#include "case/case.hpp"
#include "comm/communicator.hpp"
#include "stepper/states.hpp"

namespace vlasotile {

/// Writes <output_folder>/snapshots/data_<step>.h5 in openPMD 1.1.0. Collective. The root calls
/// `before_rename`, if given, with the path of the complete temporary file. On failure every rank
/// throws the same RunError, and no partial file is left.
void write_snapshot(const std::filesystem::path& output_folder, Case setup, Snapshot snapshot,
                    const Communicator& ranks,
                    const std::function<void(const std::filesystem::path&)>& before_rename = {});

/// The axis whose cell centres are points 0, stride, 2 stride, ... of `axis`, which a snapshot
/// keeps.
[[nodiscard]] Axis strided_axis(const Axis& axis, int stride);

/// The path of a species' f within a snapshot file.
[[nodiscard]] std::string distribution_path(Step step, const Species& species);

}  // namespace vlasotile
