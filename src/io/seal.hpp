#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>

#include "comm/communicator.hpp"

// A checkpoint begins with three lines of text, padded with zeros, which HDF5 passes over:
//
//     vlasotile checkpoint
//     format 1
//     seal 0123456789abcdef
//
// The seal is a hash of the format, the file's length and every later byte. HDF5 can crash or hang
// on damaged metadata, so a file is checked this way before it is opened. Every format is sealed
// alike, which lets a release tell a newer checkpoint from a damaged one.

namespace vlasotile {

inline constexpr int seal_bytes = 512;

/// Receives consecutive 8-byte words of a file, and the byte offset of the first.
using InspectWords = std::function<void(std::int64_t offset, std::span<const double> words)>;

/// Collective. Reads the file once, and writes the header. Each word after the header goes to
/// `inspect` on one of the ranks. Throws RunError on every rank.
void seal_file(const std::filesystem::path& path, int format, const Communicator& ranks,
               const InspectWords& inspect);

/// Collective. The file's format number, or empty if the seal does not match. Throws InputError on
/// every rank if the file cannot be opened.
[[nodiscard]] std::optional<int> sealed_format(const std::filesystem::path& path,
                                               const Communicator& ranks);

/// Whether the file begins with a checkpoint's header. The hash is not checked.
[[nodiscard]] bool has_seal(const std::filesystem::path& path);

}  // namespace vlasotile
