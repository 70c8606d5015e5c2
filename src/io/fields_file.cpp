#include "io/fields_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "base/array_reductions.hpp"
#include "grid/box.hpp"
#include "io/dimension_scales.hpp"
#include "io/hdf5_copy.hpp"
#include "io/hdf5_read.hpp"
#include "io/shared_file.hpp"

namespace vlasotile {
namespace {

using hdf5::Handle;

static_assert(std::endian::native == std::endian::little, "rows are written as they lie in memory");

/// The cell centres of each axis, by the name of its dataset, x first.
std::vector<std::pair<std::string, std::vector<double>>> axes_of(const Case& setup) {
  std::vector<std::pair<std::string, std::vector<double>>> axes;
  const auto add = [&](const std::string& name, const Axis& axis) {
    std::vector<double>& centres = axes.emplace_back(name, axis.points).second;
    for (int index = 0; index < axis.points; ++index) centres[index] = axis.centre(index);
  };
  add("x", setup.x);
  for (const Species& species : setup.species) add(species.name + "_v", species.v);
  return axes;
}

std::vector<FieldsFile::Series> series_of(const Case& setup) {
  std::vector<FieldsFile::Series> series{{"E", "x", setup.x.points}};
  for (const Species& species : setup.species) {
    for (const char* moment : {"_density", "_current", "_temperature"}) {
      series.push_back({species.name + moment, "x", setup.x.points});
    }
    series.push_back({species.name + "_mean_f", species.name + "_v", species.v.points});
  }
  return series;
}

Handle open_own_array(const Handle& file, const std::string& name) {
  if (!hdf5::has_link(file, name)) throw hdf5::Error(fmt::format("its array {} is gone", name));
  return hdf5::open_dataset(file, name);
}

/// Throws hdf5::Error, with the cause, unless every series has a row for each time.
std::vector<double> checked_times(const Handle& file, const Case& setup) {
  std::vector<double> times = hdf5::read_all(open_own_array(file, "time"));
  const auto is_out_of_order = [](double time, double next) {
    return !(time <= next) && !std::isnan(next);
  };
  if (std::ranges::adjacent_find(times, is_out_of_order) != times.end()) {
    throw hdf5::Error("its times do not ascend");
  }
  for (const FieldsFile::Series& series : series_of(setup)) {
    const std::vector<hsize_t> shape = hdf5::shape_of(open_own_array(file, series.name));
    if (shape == std::vector<hsize_t>{times.size(), static_cast<hsize_t>(series.width)}) continue;
    throw hdf5::Error(fmt::format("its array {} has the shape [{}], not [{}][{}]", series.name,
                                  fmt::join(shape, "]["), times.size(), series.width));
  }
  return times;
}

/// Near a vacuum the moments are the interpolation's ringing, whose size the negative densities
/// show. There, and wherever it makes the variance negative, the temperature is not a number.
std::vector<double> temperatures_of(const SpeciesProfiles& moments, double mass) {
  const auto [lowest, peak] = std::ranges::minmax(moments.density);
  const double least_density = std::max({0.0, 1e-6 * peak, std::min(-3 * lowest, 1e-2 * peak)});
  std::vector<double> temperatures(moments.density.size(), NAN);
  for (std::size_t i = 0; i < temperatures.size(); ++i) {
    if (moments.density[i] <= least_density) continue;
    const double drift = moments.flux[i] / moments.density[i];
    const double variance = moments.second[i] / moments.density[i] - drift * drift;
    if (variance >= 0) temperatures[i] = mass * variance;
  }
  return temperatures;
}

/// One row for each series, in the order of `series_of`.
std::vector<std::vector<double>> rows_of(const Profiles& profiles, const Case& setup) {
  std::vector<std::vector<double>> rows{profiles.field};
  for (std::size_t index = 0; index < setup.species.size(); ++index) {
    const Species& species = setup.species[index];
    const SpeciesProfiles& moments = profiles.species[index];
    std::vector<double> current(setup.x.points);
    for (int i = 0; i < setup.x.points; ++i) current[i] = species.charge * moments.flux[i];
    rows.insert(rows.end(),
                {moments.density, current, temperatures_of(moments, species.mass), moments.mean_f});
  }
  return rows;
}

}  // namespace

FieldsFile::FieldsFile(std::filesystem::path path, const Case& setup, Step kept_through,
                       SetAside& aside)
    : path_(std::move(path)),
      setup_(setup),
      aside_(aside),
      series_(series_of(setup)),
      times_(times_in(path_, setup)),
      capacity_(std::ssize(times_)) {
  const auto is_after = [&](Step step) {
    return [limit = setup.time.at(step)](double time) { return time > limit; };
  };
  if (std::ranges::any_of(times_, is_after(setup.time.steps))) {
    aside_.keep_copy(path_, "has rows past this run's end");
  }
  std::erase_if(times_, [](double time) { return std::isnan(time); });
  std::erase_if(times_, is_after(kept_through));
  if (capacity_ == 0) return;
  file_bytes_ = file_.emplace(path_, File::Mode::read_only).size();
  is_full() ? read_rows(hdf5::open_for_reading(path_)) : rewrite(std::ssize(times_));
}

std::vector<double> FieldsFile::times_in(const std::filesystem::path& path, const Case& setup) {
  if (std::error_code unreadable; !std::filesystem::exists(path, unreadable)) return {};
  const hdf5::QuietErrors quiet;
  try {
    return checked_times(hdf5::open_for_reading(path), setup);
  } catch (const hdf5::Error& error) {
    throw cannot_resume(path, error.what(), "put back a copy");
  }
}

bool FieldsFile::has(Step step) const {
  return !times_.empty() && times_.back() >= setup_.time.at(step);
}

std::int64_t FieldsFile::row_bytes() const {
  std::int64_t values = 1;
  for (const Series& series : series_) values += series.width;
  return values * std::int64_t{sizeof(double)};
}

void FieldsFile::append(const Profiles& profiles) {
  const std::int64_t row = std::ssize(times_);
  if (is_full()) {
    // Doubling keeps the copies within twice the file's final size.
    constexpr std::int64_t first_bytes = std::int64_t{16} << 20;
    const std::int64_t due = setup_.output.fields.count_from(profiles.step, setup_.time.steps);
    rewrite(row + std::min(due, std::max({row, first_bytes / row_bytes(), std::int64_t{1}})));
  }
  File& file = file_.value();
  const std::vector<std::vector<double>> rows = rows_of(profiles, setup_);
  for (std::size_t index = 0; index < series_.size(); ++index) {
    const auto bytes = std::as_bytes(std::span(rows[index]));
    file.write_at(series_[index].offset + row * std::ssize(bytes), bytes);
    hash_ = hash_.value_or(0) + hash_of(rows[index], row * series_[index].width);
  }
  const double time = setup_.time.at(profiles.step);
  file.write_at(time_offset_ + row * std::int64_t{sizeof time}, std::as_bytes(std::span(&time, 1)));
  times_.push_back(time);
}

void FieldsFile::restore_if_lost() {
  if (!file_) return;
  aside_.restore(*file_);
  if (file_->size() < file_bytes_) throw changed_in_place(path_);
}

void FieldsFile::flush() {
  if (file_) file_->sync();
}

void FieldsFile::finish() {
  if (!is_full()) {
    rewrite(std::ssize(times_));
  } else if (file_) {
    require_same_layout();
    read_rows(hdf5::open_for_reading(path_));
  }
  flush();
}

void FieldsFile::require_same_layout() const {
  const hdf5::QuietErrors quiet;
  try {
    const Handle file = hdf5::open_for_reading(path_);
    const std::vector<double> times = checked_times(file, setup_);
    const auto is_in_place = [&](const Series& series) {
      return time_offset_ == 0 ||
             hdf5::offset_of(hdf5::open_dataset(file, series.name)) == series.offset;
    };
    if (std::ssize(times) == capacity_ && std::equal(times_.begin(), times_.end(), times.begin()) &&
        std::ranges::all_of(series_, is_in_place)) {
      return;
    }
  } catch (const hdf5::Error&) {  // NOLINT(bugprone-empty-catch): it has changed.
  }
  throw changed_in_place(path_);
}

void FieldsFile::read_rows(const Handle& file, const Handle* copy) {
  std::uint64_t hash = 0;
  for (const Series& series : series_) {
    const Handle from = hdf5::open_dataset(file, series.name);
    std::optional<Handle> to;
    if (copy != nullptr) to.emplace(hdf5::open_dataset(*copy, series.name));
    for_each_band({{0, series.width}, {0, static_cast<int>(times_.size())}},
                  [&](const Box& band, std::span<double> values) {
                    hdf5::read_box(from, band, values);
                    hash += hash_of(values, std::int64_t{band.v.lo} * series.width);
                    if (to) hdf5::write_box(*to, band, values);
                  });
  }
  if (hash_ && hash != *hash_) throw changed_in_place(path_);
  hash_ = hash;
}

bool FieldsFile::has_additions() const {
  const Handle file = hdf5::open_for_reading(path_);
  const std::vector<std::string> names = hdf5::link_names(file);
  const auto has_attributes = [&](const std::string& name) {
    return !std::ranges::all_of(hdf5::attribute_names(hdf5::open_object(file, name)),
                                hdf5::is_scale_attribute);
  };
  return names.size() != series_.size() + setup_.species.size() + 2 ||
         hdf5::attribute_names(file).size() != 1 || std::ranges::any_of(names, has_attributes);
}

void FieldsFile::rewrite(std::int64_t capacity) {
  if (file_) require_same_layout();
  if (file_ && file_->is_locked_by_a_writer()) {
    aside_.keep_copy(path_, "is open for writing in another program, and is replaced");
  }
  if (capacity == 0) {
    if (has_additions()) aside_.keep_copy(path_, "has additions, but no row that this run keeps");
    remove_file(path_);
    file_.reset();
    capacity_ = 0;
    return;
  }
  constexpr std::int64_t metadata_bytes = std::int64_t{4} << 10;
  const std::int64_t rows = std::ssize(times_);
  const auto old_bytes = capacity_ > 0 ? static_cast<std::int64_t>(file_size(path_)) : 0;
  std::vector<Series> placed = series_;
  std::int64_t time_offset = 0;
  SharedFileContents contents;
  contents.lay_out = [&](const Handle& file) {
    lay_out(file, capacity);
    time_offset = hdf5::offset_of(hdf5::open_dataset(file, "time"));
    for (Series& series : placed) {
      series.offset = hdf5::offset_of(hdf5::open_dataset(file, series.name));
    }
  };
  // Apart from its rows, the old file holds axes, metadata and the user's additions.
  contents.layout_bytes = rows * row_bytes() + capacity * std::int64_t{sizeof(double)} +
                          std::max(row_bytes(), old_bytes - capacity_ * row_bytes()) +
                          std::ssize(series_) * metadata_bytes;
  contents.spare_bytes = (capacity - rows) * row_bytes();
  write_shared_file(path_, contents, Communicator::self());
  file_bytes_ = file_.emplace(path_, File::Mode::existing).size();
  series_ = std::move(placed);
  time_offset_ = time_offset;
  capacity_ = capacity;
}

void FieldsFile::lay_out(const Handle& file, std::int64_t capacity) {
  hdf5::set_attribute(file, "format", std::uint32_t{1});
  for (const auto& [name, centres] : axes_of(setup_)) {
    hdf5::write_all(hdf5::create_dataset(file, name, {centres.size()}), centres);
  }
  std::vector<double> times = times_;
  times.resize(capacity, std::numeric_limits<double>::quiet_NaN());
  hdf5::write_all(hdf5::create_dataset(file, "time", {times.size()}), times);
  std::vector<hdf5::ScaledArray> arrays;
  for (const Series& series : series_) {
    (void)hdf5::create_dataset(file, series.name,
                               {times.size(), static_cast<hsize_t>(series.width)});
    arrays.push_back({series.name, {"time", series.axis}});
  }
  hdf5::attach_scales(file, arrays);
  if (capacity_ > 0) copy_old_contents(hdf5::open_for_reading(path_), file);
}

void FieldsFile::copy_old_contents(const Handle& old, const Handle& file) {
  read_rows(old, &file);
  bool has_all = hdf5::copy_missing(old, file);
  for (const auto& [name, centres] : axes_of(setup_)) {
    has_all &=
        !hdf5::has_link(old, name) || hdf5::read_all(hdf5::open_dataset(old, name)) == centres;
  }
  if (!has_all) {
    aside_.keep_copy(path_, "has changed axes or references, which cannot be carried over");
  }
}

}  // namespace vlasotile
