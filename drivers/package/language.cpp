#include "drivers/package/language.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "drivers/run/wording.h"
#include "engine/base/error.h"
#include "engine/base/wording.h"

namespace cosift::package {
namespace {

bool is_among(const Names& names, const std::string& name) {
  return std::ranges::count(names, name) > 0;
}

std::string comma_joined(const Texts& values, bool may_hold_commas) {
  Names items;
  for (const std::string& value : values) {
    std::string& item = items.emplace_back();
    for (const char c : value) item += c == ',' && may_hold_commas ? "\\," : std::string(1, c);
    if (item.ends_with('\\')) item += ' ';
  }
  return fmt::format("{}", fmt::join(items, ","));
}

std::string with_dashes(std::string name) {
  std::ranges::replace_if(name, [](char c) { return c == '_' || c == '.'; }, '-');
  return name;
}

}  // namespace

Syntax Language::in_memory(Syntax syntax) {
  const Names of_files{"output", "force", "resume", "dry-run", "config",
                       "quiet",  "help",  "teams",  "ranks"};
  std::erase_if(syntax.options,
                [&](const OptionSpec& option) { return is_among(of_files, option.name); });
  syntax.shows_usage = false;
  return syntax;
}

std::string Language::name_of(const std::string& option) const {
  if (words_.contains(option)) return words_.at(option);
  std::string name = option;
  std::ranges::replace(name, '-', '_');
  return name;
}

OptionValues Language::options_of(const std::map<std::string, Texts>& arguments,
                                  const Syntax& syntax) const {
  Names names;
  for (const OptionSpec& option : syntax.options) names.push_back(name_of(option.name));
  OptionValues values;
  for (const auto& [name, given] : arguments) {
    if (is_among(syntax.operands, name)) {
      values[name] = given;
      continue;
    }
    auto option = syntax.options.begin() + (std::ranges::find(names, name) - names.begin());
    if (option == syntax.options.end())
      option = std::ranges::find(syntax.options, with_dashes(name), &OptionSpec::name);
    if (option == syntax.options.end())
      throw input_error("unknown argument '{}'.{}", name, did_you_mean(name, names));
    if (values.contains(option->name))
      throw input_error("⟦{}⟧ is given twice, under two names. Give it once.", option->name);
    const bool holds_names = option->value_name == "A,B" || option->value_name == "LIST";
    const bool is_list = holds_names || option->value_name.find_first_of(",:") != std::string::npos;
    if (option->use == OptionSpec::Use::repeatable) {
      if (!given.empty()) values[option->name] = given;
    } else if (given.empty() || given == Texts{""}) {
      throw input_error("⟦{}⟧ is empty. Give it a value, or leave it out.", option->name);
    } else if (is_list) {
      values[option->name] = {comma_joined(given, holds_names && option->name != "method")};
    } else if (given.size() > 1) {
      throw input_error("⟦{}⟧ takes one value, and has {}.", option->name, given.size());
    } else if (!option->is_flag()) {
      values[option->name] = given;
    } else if (given[0] == "TRUE") {
      values[option->name] = {"true"};
    } else if (given[0] != "FALSE") {
      throw input_error("⟦{}⟧ must be true or false, not '{}'.", option->name, given[0]);
    }
  }
  return values;
}

std::string Language::word_for(const std::string& name, std::string_view value) const {
  // The packages take a path where they write, and have no option for it.
  if (name == "output") return "place";
  if (name == "output_folder") return "folder";
  if (words_.contains("cosift " + name)) return words_.at("cosift " + name);
  // Their arguments are named after the options, which the engine's names need not be.
  std::string word = in_command_words(marker(name));
  if (!word.starts_with("--")) return word;
  const std::string argument = name_of(word.substr(2));
  if (value.empty()) return fmt::format("`{}`", argument);
  const char* quote = parse_number(value) || value.starts_with('\'') ? "" : "'";
  return fmt::format("`{0}={1}{2}{1}`", argument, quote, value);
}

std::string Language::respell(std::string_view message) const {
  return replace_markers(message, std::bind_front(&Language::word_for, this));
}

}  // namespace cosift::package
