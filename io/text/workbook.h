#pragma once

#include <string>

namespace cosift {

struct Worksheet {
  std::string name;
  std::string text;  ///< Tab-separated, with a line for each row from the first.
};

/// A worksheet of an .xlsx file. Without a `name` it is the only visible one that holds a table.
Worksheet read_worksheet(const std::string& file, const std::string& name);

}  // namespace cosift
