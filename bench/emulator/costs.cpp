#include "bench/emulator/costs.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <string>

#include "bench/slow_network/stated_delay.hpp"
#include "vlasotile/errors.hpp"

namespace vlasotile::bench {
namespace {

Costs stated_costs;

template <typename IsValid>
std::optional<double> setting(const char* name, IsValid is_valid, const char* expected) {
  const std::string variable = std::string("VLASOTILE_EMULATED_") + name;
  const char* text = std::getenv(variable.c_str());
  if (text == nullptr) return std::nullopt;
  char* end = nullptr;
  const double value = std::strtod(text, &end);
  if (end != text && *end == '\0' && is_valid(value)) return value;
  throw InputError(fmt::format("{} is \"{}\"; set it to {}", variable, text, expected));
}

double seconds_setting(const char* name) {
  const auto is_valid = [](double seconds) { return seconds >= 0 && seconds <= 1; };
  return setting(name, is_valid, "seconds from 0 to 1").value_or(0);
}

std::optional<int> count_setting(const char* name) {
  const auto is_valid = [](double count) {
    return count >= 1 && count <= 1e6 && count == static_cast<int>(count);
  };
  const std::optional<double> count = setting(name, is_valid, "a whole number from 1 to 1000000");
  return count ? std::optional(static_cast<int>(*count)) : std::nullopt;
}

}  // namespace

const Costs& costs() { return stated_costs; }

void read_costs() {
  const Costs read{
      .slowdown = count_setting("SLOWDOWN").value_or(1),
      .machine_ranks = count_setting("MACHINE_RANKS"),
      .seconds_per_point = seconds_setting("SECONDS_PER_POINT"),
      .seconds_per_copy = seconds_setting("SECONDS_PER_COPY"),
      .seconds_per_task = seconds_setting("SECONDS_PER_TASK"),
      .seconds_per_dependence = seconds_setting("SECONDS_PER_DEPENDENCE"),
      .seconds_per_round = seconds_setting("SECONDS_PER_ROUND"),
      .seconds_per_solve = seconds_setting("SECONDS_PER_SOLVE"),
  };
  if (read.seconds_per_point == 0) {
    throw InputError(
        "set VLASOTILE_EMULATED_SECONDS_PER_POINT to the time that a kernel is to take for a "
        "point, such as 1.5e-7");
  }
  if (read.seconds_per_task + read.seconds_per_dependence > 0 && !can_charge_for_tasks()) {
    throw InputError(
        "the cost of a task can be emulated only through OpenMP's tool interface, which this "
        "runtime lacks or OMP_TOOL has turned off; build with clang and libomp, or state no such "
        "cost");
  }
  stated_costs = read;
}

void spend(double seconds) { sleep_in_place_of_work(seconds * stated_costs.slowdown); }

}  // namespace vlasotile::bench
