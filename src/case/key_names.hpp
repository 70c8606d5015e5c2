#pragma once

#include <string_view>

#include "case/keys.hpp"

/// Matches the names in a document with the declared keys.
namespace vlasotile::case_file {

/// The declaration of a dotted key, or null.
[[nodiscard]] const Key* find_key(std::string_view dotted_name);

/// The declared sections in order, with placeholders for the species and the sides.
[[nodiscard]] Names declared_sections();

/// The species of the file and of its overrides, ordered by name.
[[nodiscard]] Names species_names(const Document& document);

/// Whether the file or an override has this section.
[[nodiscard]] bool mentions_section(const Document& document, const std::string& section);

/// Refuses a single wall, and the side of a species in a periodic box.
[[nodiscard]] bool has_walls(const Document& document);

/// Refuses unknown sections and keys, bad names, and overrides that would have no effect.
void check_names(const Document& document);

}  // namespace vlasotile::case_file
