#include "io/hdf5_copy.hpp"

#include <cstddef>

#include "base/errors.hpp"
#include "io/dimension_scales.hpp"
#include "io/hdf5_read.hpp"

namespace vlasotile::hdf5 {
namespace {

template <typename Info>
herr_t note_name(hid_t /*object*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

void copy_attribute(const Handle& from, const Handle& to, const std::string& name) {
  const Handle source(H5Aopen(from.id(), name.c_str(), H5P_DEFAULT));
  const Handle type(H5Tcopy(Handle(H5Aget_type(source.id())).id()));
  if (H5Tdetect_class(type.id(), H5T_REFERENCE) != 0) throw Error("it refers to the old file");
  const Handle space(H5Aget_space(source.id()));
  std::vector<std::byte> value(H5Sget_simple_extent_npoints(space.id()) * H5Tget_size(type.id()) +
                               1);
  const Handle copy(
      H5Acreate2(to.id(), name.c_str(), type.id(), space.id(), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Aread(source.id(), type.id(), value.data()));
  const herr_t status = H5Awrite(copy.id(), type.id(), value.data());
  // Frees the strings and arrays of variable length.
#if H5_VERSION_GE(1, 12, 0)
  H5Treclaim(type.id(), space.id(), H5P_DEFAULT, value.data());
#else
  H5Dvlen_reclaim(type.id(), space.id(), H5P_DEFAULT, value.data());
#endif
  check(status);
}

void copy_link(const Handle& from, const Handle& to, const char* name) {
  H5L_info_t link{};
  check(H5Lget_info(from.id(), name, &link, H5P_DEFAULT));
  if (link.type == H5L_TYPE_HARD) {
    const Handle options(H5Pcreate(H5P_OBJECT_COPY));
    check(H5Pset_copy_object(options.id(), H5O_COPY_EXPAND_REFERENCE_FLAG));
    return check(H5Ocopy(from.id(), name, to.id(), name, options.id(), H5P_DEFAULT));
  }
  std::vector<char> target(link.u.val_size);
  check(H5Lget_val(from.id(), name, target.data(), target.size(), H5P_DEFAULT));
  if (link.type == H5L_TYPE_SOFT) {
    return check(H5Lcreate_soft(target.data(), to.id(), name, H5P_DEFAULT, H5P_DEFAULT));
  }
  const char* file = nullptr;
  const char* object = nullptr;
  check(H5Lunpack_elink_val(target.data(), target.size(), nullptr, &file, &object));
  check(H5Lcreate_external(file, object, to.id(), name, H5P_DEFAULT, H5P_DEFAULT));
}

bool copy_missing_attributes(const Handle& from, const Handle& to) {
  bool has_all = true;
  for (const std::string& name : attribute_names(from)) {
    if (has_attribute(to, name.c_str())) continue;
    has_all &= succeeds<Error>([&] { copy_attribute(from, to, name); });
  }
  return has_all;
}

/// H5Ocopy leaves the links between arrays and their scales pointing into the old file, and readers
/// fail on them. Returns whether the object at `name`, or one under it, had any.
bool detach_scales(const Handle& file, const std::string& name) {
  bool had_any = false;
  for (const Link& link : links_in(file)) {
    if (!link.is_hard || !(link.path + '/').starts_with('/' + name + '/')) continue;
    const Handle object = open_object(file, link.path);
    for (const char* list : {scales_of_array, arrays_of_scale}) {
      if (!has_attribute(object, list)) continue;
      check(H5Adelete(object.id(), list));
      had_any = true;
    }
  }
  return had_any;
}

}  // namespace

std::vector<std::string> link_names(const Handle& group) {
  std::vector<std::string> names;
  check(H5Literate(group.id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, note_name<H5L_info_t>, &names));
  return names;
}

std::vector<std::string> attribute_names(const Handle& object) {
  std::vector<std::string> names;
  check(
      H5Aiterate2(object.id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, note_name<H5A_info_t>, &names));
  return names;
}

bool copy_missing(const Handle& from, const Handle& to) {
  bool has_all = copy_missing_attributes(from, to);
  for (const std::string& name : link_names(from)) {
    if (has_link(to, name)) {
      has_all &= copy_missing_attributes(open_object(from, name), open_object(to, name));
    } else {
      has_all &= succeeds<Error>([&] { copy_link(from, to, name.c_str()); });
      has_all &= !detach_scales(to, name);
    }
  }
  return has_all;
}

}  // namespace vlasotile::hdf5
