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

/// Is given a run of a file's 8-byte words, and the byte at which it starts.
using InspectWords = std::function<void(std::int64_t offset, std::span<const double> words)>;

/// Collective. Reads the file once, and writes the header. Each word after the header goes to
/// `inspect` on one of the ranks. Throws RunError on every rank.
void seal_file(const std::filesystem::path& path, int format, const Communicator& ranks,
               const InspectWords& inspect);

/// Collective. The format of a file that is as it was sealed; empty for any other. Throws
/// InputError on every rank if the file may not be opened.
[[nodiscard]] std::optional<int> sealed_format(const std::filesystem::path& path,
                                               const Communicator& ranks);

/// Whether a file begins as a sealed one does.
[[nodiscard]] bool has_seal(const std::filesystem::path& path);

}  // namespace vlasotile
