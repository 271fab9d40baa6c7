#include "drivers/cli/parse.h"

#include <fmt/format.h>
#include <boost/program_options.hpp>

#include <algorithm>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/error.h"

namespace cosift {
namespace {

namespace po = boost::program_options;

po::options_description description_of(const Syntax& syntax) {
  constexpr unsigned line_length = 100;
  po::options_description description(line_length);
  for (const OptionSpec& option : syntax.options) {
    const std::string names = option.letter != 0 ? option.name + "," + option.letter : option.name;
    const std::string help =
        option.default_text.empty()
            ? option.help
            : fmt::format("{} (default: {})", option.help, option.default_text);
    if (option.is_flag()) {
      description.add_options()(names.c_str(), help.c_str());
    } else {
      description.add_options()(
          names.c_str(), po::value<std::string>()->value_name(option.value_name), help.c_str());
    }
  }
  return description;
}

// `dashes` is how options start where the user wrote this one.
OptionSpec find_option(const Syntax& syntax, const std::string& typed, const std::string& dashes) {
  Names known;
  for (const OptionSpec& option : syntax.options) {
    if (dashes + option.name == typed) return option;
    known.push_back(dashes + option.name);
  }
  throw input_error("unknown option '{}'.{} 'cosift {} --help' lists the options.", typed,
                    did_you_mean(typed, known), syntax.command);
}

void store(OptionValues& values, const OptionSpec& option, const std::string& value) {
  if (value.empty())
    throw input_error("--{} is empty. Give it a {}.", option.name, option.value_name);
  if (values.contains(option.name) && option.use != OptionSpec::Use::repeatable &&
      !option.is_flag()) {
    throw input_error("--{} is given twice. Give it once; a list has commas between its names.",
                      option.name);
  }
  values[option.name].push_back(value);
}

std::string unquoted(const std::string& text) {
  const bool quoted =
      text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

void store_entry(OptionValues& values, const Syntax& syntax, const po::option& entry) {
  constexpr std::string_view param_section = "param.";
  const std::string key = lower_case(entry.string_key);
  const std::string value = unquoted(entry.value.front());
  if (key.starts_with(param_section)) {
    store(values, find_option(syntax, "param", ""), key.substr(param_section.size()) + "=" + value);
    return;
  }
  const OptionSpec option = find_option(syntax, key, "");
  if (key == "config" || key == "help") throw input_error("'{}' belongs on the command line.", key);
  if (!option.is_flag()) {
    store(values, option, value);
    return;
  }
  const Names yes{"true", "yes", "on", "1"};
  const Names no{"false", "no", "off", "0"};
  if (std::ranges::count(yes, lower_case(value)) > 0) {
    store(values, option, "true");
  } else if (std::ranges::count(no, lower_case(value)) == 0) {
    throw input_error("'{}' must be true or false, not '{}'.", key, value);
  }
}

}  // namespace

OptionValues parse_command_line(const Syntax& syntax, const Names& words) {
  const po::options_description description = description_of(syntax);
  std::vector<po::option> parsed;
  try {
    // No abbreviations: a script that used one would break when an option is added.
    parsed =
        po::command_line_parser(words)
            .options(description)
            .style(po::command_line_style::unix_style & ~po::command_line_style::allow_guessing)
            .allow_unregistered()
            .run()
            .options;
  } catch (const po::error& error) {
    throw input_error("{}. Usage: {}", error.what(), syntax.usage());
  }
  OptionValues values;
  for (const po::option& word : parsed) {
    if (word.position_key >= std::ssize(syntax.operands)) {
      if (!syntax.operands.empty() && syntax.operands.back() == "DATA") {
        values["DATA"].push_back(word.value.front());
        continue;
      }
      throw input_error("'{}' was not expected. Usage: {}", word.value.front(), syntax.usage());
    }
    if (word.position_key >= 0) {
      values[syntax.operands[word.position_key]] = word.value;
      continue;
    }
    const std::string typed = word.unregistered ? split(word.original_tokens.front(), '=').front()
                                                : "--" + word.string_key;
    const OptionSpec option = find_option(syntax, typed, "--");
    if (word.original_tokens.size() == 2 && word.value.front().starts_with("--")) {
      throw input_error("--{} needs a {} before '{}'.", option.name, option.value_name,
                        word.value.front());
    }
    store(values, option, option.is_flag() ? "true" : word.value.front());
  }
  return values;
}

OptionValues parse_config(const Syntax& syntax, std::string_view text, const std::string& file) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  if (text.find('\0') != std::string_view::npos) {
    throw input_error("'{}' is not UTF-8 text. Save it as UTF-8.", file);
  }
  std::string unix_text(text);
  if (text.find('\n') == std::string_view::npos) std::ranges::replace(unix_text, '\r', '\n');

  // Boost gets one line at a time, under its section, so that errors can give the line.
  OptionValues values;
  const po::options_description nothing_known;
  std::string section;
  Index number = 0;
  for (const std::string& line : split(unix_text, '\n')) {
    ++number;
    if (line.starts_with(';')) continue;
    std::istringstream stream(section + line);
    try {
      for (const po::option& entry : po::parse_config_file(stream, nothing_known, true).options) {
        store_entry(values, syntax, entry);
      }
    } catch (const po::error&) {
      throw input_error("'{}', line {}: '{:.60}' is not of the form 'name = value'.", file, number,
                        line);
    } catch (const Error& error) {
      throw input_error("'{}', line {}: {}", file, number, error.what());
    }
    if (line.starts_with('[')) section = line + "\n";
  }
  return values;
}

std::string describe_options(const Syntax& syntax) {
  std::ostringstream text;
  const auto width = description_of(syntax).get_option_column_width();
  for (const std::string& section : syntax.sections()) {
    Syntax part = syntax;
    std::erase_if(part.options,
                  [&](const OptionSpec& option) { return option.section != section; });
    text << (text.tellp() > 0 ? "\n" : "") << (section.empty() ? "Options" : section) << ":\n";
    description_of(part).print(text, width);
  }
  return text.str();
}

}  // namespace cosift
