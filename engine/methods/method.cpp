#include "engine/methods/method.h"

#include "engine/base/error.h"
#include "engine/methods/sbl.h"

namespace cosift {

const std::vector<Method>& all_methods() {
  static const std::vector<Method> methods{
      sbl_method(),
      sbl_plain_method(),
  };
  return methods;
}

Setting default_setting(std::string_view method) {
  Names names;
  for (const Method& known : all_methods()) {
    if (known.name == method) return {&known, Params(known.params)};
    names.push_back(known.name);
  }
  throw input_error("unknown method '{}'.{} The methods are: {}.", method,
                    did_you_mean(method, names), list_names(names, std::ssize(names)));
}

}  // namespace cosift
