#include "drivers/package/language.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "drivers/commands/dispatch.h"
#include "drivers/run/wording.h"
#include "engine/base/error.h"
#include "engine/methods/catalogue.h"

namespace cosift::package {
namespace {

bool is_among(const Names& names, const std::string& name) {
  return std::ranges::count(names, name) > 0;
}

const OptionSpec* option_named(std::string_view name) {
  for (const Command& command : all_commands()) {
    const auto found = std::ranges::find(command.syntax.options, name, &OptionSpec::name);
    if (found != command.syntax.options.end()) return &*found;
  }
  return nullptr;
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

// The text up to the first character that is not in a word.
std::string_view first_word(std::string_view text, std::string_view also_allowed) {
  const auto end = std::ranges::find_if_not(text, [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           also_allowed.find(c) != std::string_view::npos;
  });
  return {text.begin(), end};
}

// Quoted text, with its quotes, if `text` begins with some.
std::string_view first_quotation(std::string_view text) {
  const auto end = text.starts_with('\'') ? text.find('\'', 1) : std::string_view::npos;
  return end == std::string_view::npos ? "" : text.substr(0, end + 1);
}

// The value of an option that `text` begins with, if it begins with one and not with prose.
std::string_view first_value(std::string_view text, const OptionSpec& option) {
  if (option.is_flag()) return "";
  if (text.starts_with('\'')) return first_quotation(text);
  std::string_view word = first_word(text, "-_.");
  while (word.ends_with('.')) word.remove_suffix(1);
  Names choices = split(option.value_name, '|');
  if (option.name == "method") choices = each(all_methods(), &Method::name);
  return parse_number(word) || is_among(choices, std::string(word)) ? word : "";
}

// Advice that ends in -o, which the packages lack.
std::string without_output_flag(std::string message) {
  for (const auto& [ending, instead] :
       {std::pair<std::string_view, const char*>(" with -o.", "."), {" -o.", " place."}}) {
    if (message.ends_with(ending))
      message.replace(message.size() - ending.size(), ending.size(), instead);
  }
  return message;
}

}  // namespace

Syntax Language::in_memory(Syntax syntax) {
  const Names of_files{"output", "force", "resume", "dry-run", "config", "quiet", "help", "teams"};
  std::erase_if(syntax.options,
                [&](const OptionSpec& option) { return is_among(of_files, option.name); });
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
      throw input_error("--{} is given twice, under two names. Give it once.", option->name);
    const bool is_list = option->value_name.find_first_of(",:") != std::string::npos;
    if (option->use == OptionSpec::Use::repeatable) {
      if (!given.empty()) values[option->name] = given;
    } else if (given.empty() || given == Texts{""}) {
      throw input_error("--{} is empty. Give it a value, or leave it out.", option->name);
    } else if (is_list) {
      values[option->name] = {
          comma_joined(given, option->value_name == "A,B" && option->name != "method")};
    } else if (given.size() > 1) {
      throw input_error("--{} takes one value, and has {}.", option->name, given.size());
    } else if (!option->is_flag()) {
      values[option->name] = given;
    } else if (given[0] == "TRUE") {
      values[option->name] = {"true"};
    } else if (given[0] != "FALSE") {
      throw input_error("--{} must be true or false, not '{}'.", option->name, given[0]);
    }
  }
  return values;
}

std::string Language::reword(std::string_view message) const {
  const std::string original = without_output_flag(in_command_words(message));
  std::string_view rest = std::string_view(original).substr(0, original.find(" Usage: cosift"));
  std::string text;
  while (!rest.empty()) {
    const bool starts_word = text.empty() || text.back() == ' ' || text.back() == '(';
    // What is in quotes is the user's own, or a command.
    if (const std::string quoted(starts_word ? first_quotation(rest) : ""); !quoted.empty()) {
      const std::string inner = quoted.substr(1, quoted.size() - 2);
      text += inner.starts_with("cosift ") && words_.contains(inner) ? words_.at(inner) : quoted;
      rest.remove_prefix(quoted.size());
      continue;
    }
    const OptionSpec* option = starts_word && rest.starts_with("--")
                                   ? option_named(first_word(rest.substr(2), "-"))
                                   : nullptr;
    if (option == nullptr) {
      text += rest.front();
      rest.remove_prefix(1);
      continue;
    }
    rest.remove_prefix(2 + option->name.size());
    const std::string_view value =
        rest.starts_with(' ') ? first_value(rest.substr(1), *option) : "";
    if (value.empty()) {
      text += fmt::format("`{}`", name_of(option->name));
      continue;
    }
    const char* quote = parse_number(value) || value.starts_with('\'') ? "" : "'";
    text += fmt::format("`{0}={1}{2}{1}`", name_of(option->name), quote, value);
    rest.remove_prefix(1 + value.size());
  }
  return text;
}

}  // namespace cosift::package
