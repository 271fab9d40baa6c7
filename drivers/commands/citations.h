#pragma once

#include <string>

#include "engine/base/text.h"

namespace cosift {

/// What a method does, as a phrase for a paper that cites its sources as [Name year].
std::string phrase_for(const std::string& method);

/// In full, the sources that a text cites in that way, in order of appearance.
Names references_in(const std::string& text);

}  // namespace cosift
