#pragma once

#include <string>
#include <string_view>

#include "engine/base/text.h"

namespace cosift {

// What a name is made of.

/// In lower case, without punctuation or spaces.
std::string alphanumeric_key(std::string_view name);

/// Of gene_length, Gene.Length or geneLength, in lower case.
Names words_of(std::string_view name);

/// The name with each run of letters as a, and each run of digits as 9.
std::string shape_of(std::string_view name);

bool has_digit(std::string_view name);

/// Whether it has digits and nothing else.
bool is_digits(std::string_view text);

}  // namespace cosift
