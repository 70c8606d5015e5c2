#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/processor_set.hpp"
#include "comm/communicator.hpp"

/// Where the ranks and their threads run.
namespace vlasotile {

[[nodiscard]] std::string host_name();
/// Such as "0-3,8", or "unknown" for an empty set.
[[nodiscard]] std::string describe(const ProcessorSet& processors);

/// The processors that each thread of a team of this size may run on.
[[nodiscard]] std::vector<ProcessorSet> allowed_processors_of_team(int threads);

/// The most threads to a processor, over the sets in `of_threads`: those that are confined to a
/// set, over its size. Threads whose processors are unknown do not count.
[[nodiscard]] double crowding_of(std::span<const ProcessorSet> of_threads);
/// Collective. The same for the threads of all ranks on a node, and of the worst node.
[[nodiscard]] double worst_crowding(std::span<const ProcessorSet> of_threads,
                                    const Communicator& ranks);

/// The warning for a crowding above 1. A study recognises it by its first words.
[[nodiscard]] std::string crowding_warning(double crowding, std::string_view remedy);

}  // namespace vlasotile
