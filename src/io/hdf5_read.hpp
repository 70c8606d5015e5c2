#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "io/hdf5.hpp"
#include "stepper/states.hpp"

// Reading HDF5 files, which each process does on its own. Numbers are converted from whatever type
// the file holds. Failures are thrown as hdf5::Error.

namespace vlasotile::hdf5 {

[[nodiscard]] Handle open_for_reading(const std::filesystem::path& path);
[[nodiscard]] Handle open_object(const Handle& parent, const std::string& name);
[[nodiscard]] bool has_link(const Handle& group, const std::string& name);

struct Link {
  std::string path;
  bool is_hard = true;
};
/// Those in every group that hard links lead to.
[[nodiscard]] std::vector<Link> links_in(const Handle& file);
[[nodiscard]] std::vector<hsize_t> shape_of(const Handle& dataset);
[[nodiscard]] std::vector<double> read_all(const Handle& dataset);
/// Reads a range of each index.
void read_ranges(const Handle& dataset, std::span<const Interval> ranges, std::span<double> values);
/// Reads part of a [v][x] array.
void read_box(const Handle& dataset, const Box& box, std::span<double> values);

[[nodiscard]] bool has_attribute(const Handle& object, const char* name);
[[nodiscard]] std::vector<double> numbers_attribute(const Handle& object, const char* name);
[[nodiscard]] double number_attribute(const Handle& object, const char* name);
[[nodiscard]] std::uint64_t count_attribute(const Handle& object, const char* name);
[[nodiscard]] std::vector<std::string> texts_attribute(const Handle& object, const char* name);
/// The first string, if the attribute holds several.
[[nodiscard]] std::string text_attribute(const Handle& object, const char* name);

/// HDF5 serves one thread at a time, whatever the file. A thread holds this while it reads.
class ReadersTurn {
  static inline std::mutex mutex;
  std::scoped_lock<std::mutex> lock_{mutex};
  QuietErrors quiet_;
};

/// The reader keeps `dataset` open. A failed read throws an InputError that begins with `origin`.
[[nodiscard]] ReadDistribution reader_of(Handle dataset, std::string origin);

}  // namespace vlasotile::hdf5
