#include "run/console.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>

namespace vlasotile {
namespace {

/// Open MPI gives each rank a pseudo-terminal even in a batch job, so ask where mpirun itself
/// writes.
bool output_reaches_terminal() {
  if (isatty(STDOUT_FILENO) == 0) return false;
  const char* terminal = std::getenv("TERM");
  if (terminal != nullptr && std::string_view(terminal) == "dumb") return false;
  // The launcher of Open MPI 5 holds a line back until it ends, so a bar would never show.
  if (std::getenv("PRTE_LAUNCHED") != nullptr) return false;
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return true;
  std::error_code unreadable;
  const std::string target =
      std::filesystem::read_symlink("/proc/" + std::to_string(getppid()) + "/fd/1", unreadable);
  return target.starts_with("/dev/pts/") || target.starts_with("/dev/tty");
}

}  // namespace

Console::Console(bool is_root, bool quiet, bool json_progress)
    : is_root_(is_root),
      verbose_(is_root && !quiet),
      on_terminal_(output_reaches_terminal()),
      json_progress_(is_root && json_progress) {}

void Console::say(std::string_view line) {
  if (!verbose_) return;
  wipe();
  std::cout << line << '\n' << std::flush;
}

void Console::warn(std::string_view line) {
  if (!is_root_) return;
  wipe();
  std::cerr << "warning: " + warnings_.emplace_back(line) + '\n';
}

void Console::redraw(std::string_view line) {
  if (!can_redraw()) return;
  // Wrapping is off meanwhile: on a narrow terminal "\r" would return to the wrong row.
  std::cout << "\r\x1b[?7l" + std::string(line) + "\x1b[K\x1b[?7h" << std::flush;
  has_drawn_ = true;
}

void Console::wipe() {
  if (has_drawn_) std::cout << "\r\x1b[K" << std::flush;
  has_drawn_ = false;
}

}  // namespace vlasotile
