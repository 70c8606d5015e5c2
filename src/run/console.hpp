#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vlasotile {

/// A run's messages to its user. Only the root rank prints, so each message appears once.
class Console {
 public:
  Console(bool is_root, bool quiet);

  /// A line on standard output, unless quiet.
  void say(std::string_view line);
  /// A line on standard error that begins with "warning: ".
  void warn(std::string_view line);
  /// Those given so far, on the root rank.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// Whether `redraw` shows anything: not in a log, and not when quiet.
  [[nodiscard]] bool can_redraw() const { return verbose_ && on_terminal_; }
  /// Draws a status line over the previous one. The next message erases it.
  void redraw(std::string_view line);
  void wipe();

 private:
  bool is_root_;
  bool verbose_;
  bool on_terminal_;
  bool has_drawn_ = false;
  std::vector<std::string> warnings_;
};

}  // namespace vlasotile
