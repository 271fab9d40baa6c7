#include "drivers/run/console.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "drivers/run/wording.h"

namespace cosift {
namespace {

constexpr double bar_delay = 0.5;
constexpr double bar_interval = 0.1;
constexpr double first_log_line = 5;
constexpr double longest_log_interval = 300;

// mpirun gives its ranks a pipe, so it is mpirun's own standard error that tells.
bool reaches_terminal() {
  const char* term = std::getenv("TERM");
  if (term != nullptr && std::string_view(term) == "dumb") return false;
  if (std::getenv("OMPI_COMM_WORLD_RANK") == nullptr) return isatty(STDERR_FILENO) == 1;
  const std::filesystem::path parent = fmt::format("/proc/{}", getppid());
  std::error_code ignored;
  const std::string target = std::filesystem::read_symlink(parent / "fd/2", ignored);
  return target.starts_with("/dev/pts/") || target.starts_with("/dev/tty");
}

void print(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

}  // namespace

Terminal Terminal::of_process() {
  return {[](std::string_view text) { print(stdout, text); },
          [](std::string_view text) { print(stderr, text); }, in_command_words, reaches_terminal()};
}

Console::Console(bool is_root, bool quiet, Terminal terminal)
    : is_root_(is_root), quiet_(quiet), terminal_(std::move(terminal)) {}

void Console::say(std::string_view line) {
  if (!quiet_) answer(fmt::format("{}\n", line));
}

void Console::note(const std::string& line) {
  const std::string text = terminal_.respell(line);
  if (std::ranges::count(notes_, text) == 0) say(notes_.emplace_back(text));
}

void Console::answer(std::string_view text) {
  clear_bar();
  if (is_root_) terminal_.out(text);
}

void Console::warn(const std::string& message) {
  const std::string text = terminal_.respell(message);
  if (std::ranges::count(warnings_, text) > 0) return;
  warnings_.push_back(text);
  clear_bar();
  if (is_root_ && terminal_.prints_warnings)
    terminal_.err(fmt::format("cosift: warning: {}\n", text));
}

void Console::tell(const Names& notes, const Names& warnings) {
  for (const std::string& line : notes) note(line);
  for (const std::string& message : warnings) warn(message);
}

void Console::report(const Findings& findings) {
  for (Finding finding : findings) {
    warn(finding.message);
    finding.message = terminal_.respell(finding.message);
    if (std::ranges::count(findings_, finding.message, &Finding::message) == 0)
      findings_.push_back(std::move(finding));
  }
}

Progress Console::begin(std::string activity) {
  if (!is_root_ || quiet_) return {};
  clear_bar();
  activity_ = std::move(activity);
  began_ = Clock::now();
  next_show_ = terminal_.shows_bar ? bar_delay : first_log_line;
  return Progress([this](double share) { show(std::clamp(share, 0.0, 1.0)); });
}

void Console::show(double share) {
  const double elapsed = std::chrono::duration<double>(Clock::now() - began_).count();
  if (elapsed < next_show_ || share <= 0) return;
  const std::string state = fmt::format("{:.0f}%, about {} left", 100 * share,
                                        duration_text(elapsed * (1 - share) / share));
  if (terminal_.shows_bar) {
    constexpr int width = 28;
    const std::string filled(static_cast<std::size_t>(share * width), '#');
    const std::string bar = fmt::format("{} [{:-<{}}] {}", activity_, filled, width, state);
    // Spaces rub out the rest, since notebooks and R's consoles know no code for that.
    bar_width_ = std::max(bar_width_, bar.size());
    terminal_.err(fmt::format("\r{:<{}}", bar, bar_width_));
    next_show_ = elapsed + bar_interval;
  } else {
    terminal_.err(fmt::format("cosift: {}: {}\n", activity_, state));
    next_show_ = elapsed + std::min(elapsed, longest_log_interval);
  }
}

void Console::clear_bar() {
  if (bar_width_ > 0) terminal_.err(fmt::format("\r{:<{}}\r", "", std::exchange(bar_width_, 0)));
}

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

std::string bytes_text(Index bytes) {
  const double megabytes = static_cast<double>(bytes) / 1e6;
  return megabytes < 1000 ? fmt::format("{:.{}f} MB", megabytes, megabytes < 10 ? 1 : 0)
                          : fmt::format("{:.1f} GB", megabytes / 1000);
}

std::string aligned_table(const std::vector<Names>& rows, Index text_columns) {
  std::vector<std::size_t> widths;
  for (const Names& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t c = 0; c < row.size(); ++c) widths[c] = std::max(widths[c], row[c].size());
  }
  Names lines;
  for (const Names& row : rows) {
    std::string line;
    for (Index c = 0; c < std::ssize(row); ++c) {
      line += c < text_columns ? fmt::format("  {:<{}}", row[c], widths[c])
                               : fmt::format("  {:>{}}", row[c], widths[c]);
    }
    lines.push_back(line.erase(line.find_last_not_of(' ') + 1));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace cosift
