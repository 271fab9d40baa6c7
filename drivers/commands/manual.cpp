#include "drivers/commands/manual.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string_view>

#include "engine/methods/catalogue.h"
#include "io/version.h"

namespace cosift {

namespace {

std::string roff(std::string_view text) {
  std::string out = "\\&";
  for (const char c : text) {
    if (c == '\\' || c == '-') out += '\\';
    out += c == '\'' ? "\\(aq" : c == '\n' ? "\n\\&" : std::string(1, c);
  }
  return out;
}

}  // namespace

std::string manual_page(const std::vector<Command>& commands) {
  std::string page = fmt::format(
      ".TH COSIFT 1 \"\" \"cosift {}\"\n.SH NAME\ncosift \\- find the genes that matter in "
      "expression cohorts\n"
      ".SH SYNOPSIS\n[mpirun \\-n RANKS] \\fBcosift\\fR COMMAND [options]\n.SH COMMANDS\n",
      version());
  for (const Command& command : commands) {
    page += fmt::format(".SS {}\n{}\n.PP\n{}.\n.nf\n{}\n.fi\n", command.syntax.command,
                        roff(command.syntax.usage()), roff(command.summary), roff(command.details));
    for (const OptionSpec& option : command.syntax.options) {
      page += fmt::format(
          ".TP\n\\fB{}\\fR {}\n{}{}\n", roff("--" + option.name), roff(option.value_name),
          roff(option.help),
          option.default_text.empty() ? "" : fmt::format(" (default: {})", option.default_text));
    }
    for (const std::string& example : command.examples)
      page += fmt::format(".PP\n$ {}\n", roff(example));
  }
  return page +
         ".SH EXIT STATUS\n0 done; 1 failed while running; 2 bad usage or input; 75 stopped by "
         "SIGUSR1 or COSIFT_STOP_FILE, with its progress saved.\n"
         ".SH SEE ALSO\nThe manual, in share/doc/cosift.\n";
}

std::string bash_completion(const std::vector<Command>& commands) {
  Names names;
  std::string cases;
  for (const Command& command : commands) {
    names.push_back(command.syntax.command);
    cases += fmt::format("      {}) words='--{}' ;;\n", names.back(),
                         fmt::join(names_of(command.syntax.options), " --"));
  }
  return fmt::format(R"(_cosift() {{
  local words='' word=${{COMP_WORDS[COMP_CWORD]}}
  if ((COMP_CWORD == 1)); then
    words='{} --help --version'
  elif [[ ${{COMP_WORDS[COMP_CWORD - 1]}} == --method ]]; then
    words='{}'
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _cosift cosift
)",
                     fmt::join(names, " "), fmt::join(names_of(all_methods()), " "), cases);
}

}  // namespace cosift
