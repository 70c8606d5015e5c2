#include "comm/resources.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/resource_limits.hpp"

namespace vlasotile {

void require_memory(double bytes, std::string_view purpose, std::string_view remedy,
                    const Communicator& ranks, const Communicator& node) {
  constexpr double not_worth_asking = 16 << 20;
  const double on_node = node.sum(bytes);
  ranks.run_and_share_errors([&] {
    if (const double left = address_space_left(); bytes > left) {
      throw InputError(fmt::format(
          "{} would take {} of memory, and ulimit leaves this process {}; raise ulimit -v and -d, "
          "or {}",
          purpose, format_bytes(bytes), format_bytes(left), remedy));
    }
    if (!node.is_root() || on_node < not_worth_asking) return;
    const double available = available_memory_bytes();
    if (on_node <= available) return;
    throw InputError(fmt::format("{} would take {} of memory on a node that has {} free; {}",
                                 purpose, format_bytes(on_node), format_bytes(available), remedy));
  });
}

}  // namespace vlasotile
