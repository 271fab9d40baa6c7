#pragma once

#include <functional>

#include "drivers/package/language.h"

namespace cosift::package {

/// Runs work, and turns whatever it throws into a Failure in the language's words. Where HDF5 was
/// not built for threads, one such work runs at a time. A fork waits for it.
void guarded(const Language& language, const std::function<void()>& work);

}  // namespace cosift::package
