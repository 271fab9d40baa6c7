#pragma once

#include <memory>
#include <string>

#include "io/model/model_file.h"

namespace cosift::package {

/// The model in the bytes of a model.h5, which messages call `name`. The last few stay loaded,
/// since reading one takes far longer than predicting a sample.
std::shared_ptr<const StoredModel> loaded_model(const std::string& bytes, const std::string& name);

}  // namespace cosift::package
