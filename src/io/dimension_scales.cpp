#include "io/dimension_scales.hpp"

#include <cstddef>
#include <cstdint>
#include <map>

namespace vlasotile::hdf5 {
namespace {

/// An entry of a scale's REFERENCE_LIST.
struct ScaleUse {
  hobj_ref_t dataset;
  std::int32_t dimension;
};

hobj_ref_t reference_to(const Handle& file, const std::string& name) {
  hobj_ref_t reference{};
  check(H5Rcreate(&reference, file.id(), name.c_str(), H5R_OBJECT, -1));
  return reference;
}

Handle create_list(const Handle& object, const char* name, const Handle& type, hsize_t length) {
  const Handle space(H5Screate_simple(1, &length, nullptr));
  return Handle(H5Acreate2(object.id(), name, type.id(), space.id(), H5P_DEFAULT, H5P_DEFAULT));
}

void list_scales(const Handle& file, const ScaledArray& array) {
  std::array references{reference_to(file, array.axes[0]), reference_to(file, array.axes[1])};
  const std::array<hvl_t, 2> lists{{{1, &references.front()}, {1, &references.back()}}};
  const Handle type(H5Tvlen_create(H5T_STD_REF_OBJ));
  const Handle list = create_list(open_dataset(file, array.name), scales_of_array, type, 2);
  check(H5Awrite(list.id(), type.id(), lists.data()));
}

void make_scale(const Handle& file, const std::string& name, const std::vector<ScaleUse>& uses) {
  const Handle scale = open_dataset(file, name);
  set_attribute(scale, "CLASS", "DIMENSION_SCALE");
  set_attribute(scale, "NAME", name);
  const Handle in_memory(H5Tcreate(H5T_COMPOUND, sizeof(ScaleUse)));
  check(H5Tinsert(in_memory.id(), "dataset", offsetof(ScaleUse, dataset), H5T_STD_REF_OBJ));
  check(H5Tinsert(in_memory.id(), "dimension", offsetof(ScaleUse, dimension), H5T_NATIVE_INT32));
  // Without padding, whose bytes would be undefined.
  const Handle in_file(H5Tcopy(in_memory.id()));
  check(H5Tpack(in_file.id()));
  const Handle list = create_list(scale, arrays_of_scale, in_file, uses.size());
  check(H5Awrite(list.id(), in_memory.id(), uses.data()));
}

}  // namespace

void attach_scales(const Handle& file, const std::vector<ScaledArray>& arrays) {
  std::map<std::string, std::vector<ScaleUse>> uses;
  for (const ScaledArray& array : arrays) {
    list_scales(file, array);
    for (const int dimension : {0, 1}) {
      uses[array.axes[dimension]].push_back({reference_to(file, array.name), dimension});
    }
  }
  for (const auto& [name, its_uses] : uses) make_scale(file, name, its_uses);
}

bool is_scale_attribute(std::string_view name) {
  return name == "CLASS" || name == "NAME" || name == scales_of_array || name == arrays_of_scale;
}

}  // namespace vlasotile::hdf5
