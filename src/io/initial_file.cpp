#include "io/initial_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <memory>

#include "case/refusal.hpp"
#include "io/arrays/axis_names.hpp"
#include "io/arrays/placement.hpp"
#include "io/arrays/raw_arrays.hpp"
#include "io/file.hpp"
#include "io/hdf5.hpp"
#include "io/hdf5_arrays.hpp"
#include "io/seal.hpp"

namespace vlasotile {
namespace {

using arrays::Listing;
using arrays::StoredArray;
using case_file::refuse;

constexpr std::string_view name_a_known_format =
    "name a whole HDF5 file, or one of netCDF, NumPy (.npy) or MATLAB 7.3";

void require_plain_file(const InitialFile& given) {
  const std::string name = given.path.string();
  std::error_code error;
  // Opening a pipe would wait for a writer.
  if (!std::filesystem::is_regular_file(given.path, error) || !std::ifstream(given.path)) {
    refuse(given.origin,
           fmt::format("cannot read {}: {}; {}, relative to the case file", name,
                       error ? error.message() : "it is not a readable file", name_a_known_format));
  }
  if (has_seal(given.path)) {
    refuse(given.origin, name +
                             " is a checkpoint, whose f may still be owed a kick; name a snapshot, "
                             "or go on from it with --restart");
  }
}

/// Empty if no dataset is named.
std::string wanted_path(const InitialFile& given) {
  return given.dataset.empty() || given.dataset.starts_with('/') ? given.dataset
                                                                 : '/' + given.dataset;
}

/// For a file that HDF5 does not know, from its first bytes.
std::string explain_other_format(std::string_view opening) {
  if (opening.starts_with("PK")) {
    return "it is a zip archive, such as numpy.savez writes; save f alone with numpy.save";
  }
  if (opening.starts_with("MATLAB 5")) return "it is in MATLAB's older format; save it with -v7.3";
  return fmt::format("it is {}; {}", opening.empty() ? "empty" : "in no format that is read",
                     name_a_known_format);
}

/// The contents tell the format, whatever the file's name.
Listing list_arrays(const InitialFile& given) {
  const auto file = std::make_shared<File>(given.path, File::Mode::read_only);
  const arrays::Bytes bytes{file->size(), [file](std::int64_t offset, std::span<std::byte> part) {
                              file->read_at(offset, part);
                            }};
  const std::string opening = bytes.opening(16);
  if (opening.starts_with("\x93NUMPY")) return arrays::list_npy(bytes);
  for (const char* magic : {"CDF\x01", "CDF\x02", "CDF\x05"}) {
    if (opening.starts_with(magic)) return arrays::list_classic_netcdf(bytes);
  }
  try {
    return list_hdf5(given.path, wanted_path(given));
  } catch (const hdf5::Error& error) {
    const std::string cause = error.what();
    throw arrays::Error(cause.find("signature not found") == std::string::npos
                            ? explain_hdf5_error(cause)
                            : explain_other_format(opening));
  }
}

using Candidates = std::vector<const StoredArray*>;

/// Keeps those that pass, unless none does.
bool narrow_down(Candidates& candidates, const std::function<bool(const StoredArray&)>& passes) {
  const auto fails = [&](const StoredArray* array) { return !passes(*array); };
  if (std::ranges::all_of(candidates, fails)) return false;
  std::erase_if(candidates, fails);
  return true;
}

std::string list_candidates(const Candidates& candidates, bool with_shapes) {
  constexpr std::size_t most_shown = 5;
  case_file::Names names;
  for (const StoredArray* array : candidates) {
    if (names.size() == most_shown) {
      names.emplace_back("another");
      break;
    }
    names.push_back(with_shapes ? fmt::format("{} ({} of {})", array->path,
                                              array->subscripts(array->shape), array->type)
                                : array->path);
  }
  return case_file::listed(names, with_shapes ? " and " : " or ");
}

const StoredArray& choose_array(const Listing& file, const Axis& x, const Species& species) {
  const InitialFile& given = species.initial_file.value();
  Candidates candidates;
  for (const StoredArray& array : file) candidates.push_back(&array);
  if (candidates.empty()) throw arrays::Error("it holds no array; store f in it, indexed [v][x]");

  // An array that cannot be opened may well be f. One of too many dimensions is refused later.
  const std::size_t long_axes = (x.points > 1 ? 1 : 0) + (species.v.points > 1 ? 1 : 0);
  const bool has_matrix = narrow_down(candidates, [&](const StoredArray& array) {
    return array.long_dimensions().size() >= long_axes || !array.defect.empty();
  });
  if (!has_matrix && candidates.size() > 1) {
    throw arrays::Error(
        fmt::format("it holds {}, and the case needs [v][x] = [{}][{}]; store f as such an array",
                    list_candidates(candidates, true), species.v.points, x.points));
  }
  const std::string wanted = wanted_path(given);
  const std::string ending = wanted.empty() ? '/' + species.name + "_f" : wanted;
  const bool is_exact =
      !wanted.empty() && narrow_down(candidates, [&](auto& array) { return array.path == wanted; });
  if (wanted.empty()) narrow_down(candidates, [](auto& array) { return !array.is_link; });
  const bool is_named = is_exact || narrow_down(candidates, [&](auto& array) {
                          return array.path.ends_with(ending);
                        });
  // Another array is never preferred to one called f.
  const auto prefer = [&](const std::function<bool(const StoredArray&)>& is_fit) {
    narrow_down(candidates,
                [&](auto& array) { return is_fit(array) || (!is_named && array.name() == "f"); });
  };
  prefer([](auto& array) { return !array.is_link; });
  prefer([&](auto& array) { return array.long_dimensions().size() == long_axes; });
  prefer(&StoredArray::is_floating);
  prefer([](auto& array) { return array.shape.size() == 2; });
  prefer([&](auto& array) { return !arrays::is_named_for_an_axis(array.name(), species.name); });
  if (candidates.size() == 1 && (wanted.empty() || is_named)) return *candidates.front();

  if (file.front().path.empty()) {
    throw arrays::Error("a .npy file names no array; remove initial_dataset");
  }
  throw arrays::Error(fmt::format("it holds {}; set initial_dataset to {}",
                                  wanted.empty() ? "several arrays"
                                                 : fmt::format("no one array {} that could be f",
                                                               case_file::in_quotes(given.dataset)),
                                  list_candidates(candidates, false)));
}

arrays::PlacedArray open_initial_file(const Axis& x, const Species& species) {
  const InitialFile& given = species.initial_file.value();
  require_plain_file(given);
  const hdf5::QuietErrors quiet;
  std::string origin = fmt::format("{}: {}", given.origin, given.path.string());
  try {
    const Listing file = list_arrays(given);
    const StoredArray& array = choose_array(file, x, species);
    if (!array.path.empty()) {
      origin = fmt::format("{}: {} in {}", given.origin, array.path, given.path.string());
    }
    if (!array.defect.empty()) throw arrays::Error(array.defect);
    arrays::PlacedArray placed = arrays::place_on_grid(file, array, x, species);
    if (std::string& doubt = placed.source.doubt; !doubt.empty()) doubt = origin + ": " + doubt;
    placed.read = [read = std::move(placed.read), origin](const Box& box,
                                                          std::span<double> values) {
      try {
        read(box, values);
      } catch (const std::runtime_error& error) {
        refuse(origin, error.what());
      }
    };
    return placed;
  } catch (const std::runtime_error& error) {
    refuse(origin, error.what());
  }
}

}  // namespace

InitialCondition open_initial_files(const Case& setup) {
  InitialCondition initial;
  for (const Species& species : setup.species) {
    auto [read, source] =
        species.initial_file ? open_initial_file(setup.x, species) : arrays::PlacedArray{};
    initial.f.push_back(std::move(read));
    initial.sources.push_back(std::move(source));
  }
  return initial;
}

}  // namespace vlasotile
