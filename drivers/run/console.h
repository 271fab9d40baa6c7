#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/progress.h"
#include "engine/base/text.h"
#include "engine/checks/finding.h"

namespace cosift {

/// Where a console's text goes, and in whose words.
struct Terminal {
  std::function<void(std::string_view)> out;
  std::function<void(std::string_view)> err;
  std::function<std::string(std::string_view)> respell;  ///< For notes and warnings.
  bool shows_bar = false;
  bool prints_warnings = true;

  static Terminal of_process();
};

/// What the user sees: results on standard output; warnings and progress on standard error. Only
/// the root's console prints, and a quiet one prints only warnings.
class Console {
 public:
  Console(bool is_root, bool quiet, Terminal terminal = Terminal::of_process());
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { clear_bar(); }

  /// A line of the run's summary.
  void say(std::string_view line);

  /// A message with the user's own words in place of its markers.
  std::string respelled(std::string_view message) const { return terminal_.respell(message); }

  /// Prints once a line about what was read, and keeps it for the report.
  void note(const std::string& line);
  const Names& notes() const { return notes_; }
  /// Text that was asked for, which --quiet does not silence.
  void answer(std::string_view text);

  /// Prints a warning once, and keeps it for summary.json.
  void warn(const std::string& message);
  /// Both kinds of remark about some work.
  void tell(const Names& notes, const Names& warnings);
  const Names& warnings() const { return warnings_; }
  /// Warns of each, and keeps it for the `checks` of summary.json.
  void report(const Findings& findings);
  const Findings& findings() const { return findings_; }

  /// Begins a piece of work. If it takes long it gets a bar on a terminal, and a line now and then
  /// in a log. The console must outlive the result.
  Progress begin(std::string activity);

 private:
  using Clock = std::chrono::steady_clock;

  void show(double share);
  void clear_bar();

  bool is_root_;
  bool quiet_;
  Terminal terminal_;
  Names notes_;
  Names warnings_;
  Findings findings_;
  std::string activity_;
  Clock::time_point began_;
  double next_show_ = 0;       // Seconds after began_.
  std::size_t bar_width_ = 0;  // Zero unless one is drawn.
};

/// "45 s", "12 min", "3.5 h".
std::string duration_text(double seconds);

/// "160 MB", "12.0 GB".
std::string bytes_text(Index bytes);

/// Columns padded to equal width, the first `text_columns` to the left and the others to the right.
std::string aligned_table(const std::vector<Names>& rows, Index text_columns = 1);

}  // namespace cosift
