#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vlasotile {

/// A run's messages to its user. Only the root rank prints, so each message appears once.
class Console {
 public:
  Console(bool is_root, bool quiet, bool json_progress = false);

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

  /// Whether another program follows the run through lines of JSON on standard output.
  [[nodiscard]] bool has_json_progress() const { return json_progress_; }

 private:
  bool is_root_;
  bool verbose_;
  bool on_terminal_;
  bool json_progress_;
  bool has_drawn_ = false;
  std::vector<std::string> warnings_;
};

}  // namespace vlasotile
