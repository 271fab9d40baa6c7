#include "drivers/report/figures.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "drivers/report/assets.h"
#include "drivers/report/chart_data.h"
#include "engine/base/error.h"

namespace cosift {
namespace {

std::string cause_of(int code) {
  return std::generic_category().message(code);
}

// A file without a name, for a child's standard stream. Unlike a pipe, it keeps nobody waiting.
class Stream {
 public:
  explicit Stream(const std::string& text = "") : file_(std::tmpfile(), &std::fclose) {
    if (!file_ || std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size() ||
        std::fseek(file_.get(), 0, SEEK_SET) != 0)
      throw run_error("cannot write a temporary file for Node.js: {}.", cause_of(errno));
  }

  int descriptor() const { return fileno(file_.get()); }

  std::string text() const {
    std::string text;
    std::array<char, 1 << 16> block{};
    ssize_t count = 0;
    while ((count = pread(descriptor(), block.data(), block.size(), std::ssize(text))) > 0)
      text.append(block.data(), count);
    return text;
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

// What a script prints.
std::string run_in_node(const std::string& script) {
  const std::array streams{Stream(script), Stream(), Stream()};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int k = 0; k < std::ssize(streams); ++k)
    posix_spawn_file_actions_adddup2(&actions, streams[k].descriptor(), k);
  std::string program = "node";
  const std::array<char*, 2> words{program.data(), nullptr};
  pid_t child = 0;
  const int failure = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw input_error(
        "⟦figures⟧ needs Node.js 18 or later, and 'node' could not be started: {}. Install it "
        "(Debian's package is nodejs), or save the charts from report.html.",
        cause_of(failure));
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0) {
    // Node.js first quotes the line at fault, which in a library is very long.
    std::string cause = "it was stopped";
    for (const std::string& line : split(streams[2].text(), '\n')) {
      if (line.size() < 300 && line.find("Error") != std::string::npos) cause = line;
    }
    throw run_error("Node.js could not draw the figures ({}). It must be version 18 or later.",
                    cause);
  }
  return streams[1].text();
}

}  // namespace

std::vector<Figure> draw_figures(const Tables& tables) {
  if (cosift_chart_library[0] == 0)
    throw input_error(
        "this build of cosift has no charts. ⟦figures⟧ needs one with COSIFT_CHARTS=ON.");
  const std::string data = chart_data({tables});
  if (data.empty()) return {};
  // With no sign of a module system, the libraries set globals as they do in a page.
  const std::string script = fmt::format(
      "(function (exports, module) {{\n{}\n{}\nprintFigures({});\n}}).call(globalThis);\n",
      drawing_code(tables), cosift_report_figure_writer, data);
  const Json drawn = Json::parse(run_in_node(script), nullptr, /*allow_exceptions=*/false);
  if (!drawn.is_object()) throw run_error("'node' gave no figures. Is it Node.js?");
  std::vector<Figure> figures;
  for (const auto& [file, svg] : drawn.items()) figures.push_back({file, svg});
  return figures;
}

}  // namespace cosift
