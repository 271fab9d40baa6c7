#pragma once

#include <string>

#include "drivers/package/package.h"
#include "engine/parallel/communicator.h"
#include "io/output/table.h"
#include "io/source/source.h"

namespace cosift::package {

/// Collective. A package's cohort as if it were an open file, which messages call `name`.
Source source_of(const Communicator& comm, const Data& data, const std::string& name);

/// Such as mutations as factors, or numbers with decimal commas.
void warn_of_unused_numbers(Source& source, const Data& data);

Frame frame_of(const Table& table);

}  // namespace cosift::package
